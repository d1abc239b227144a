// The edits of a Column: choosing a type that holds old and new values, and copying on write.
#include <algorithm>
#include <memory>

#include "base/pages.h"
#include "data/column.h"
#include "data/sequence.h"
#include "data/store.h"

namespace spl {
namespace {

// A lone sequence is boxed, so that it keeps its identity.
Type column_type_for(const Value& value) {
  const Type type = value.type();
  return type == Type::Decimal || type == Type::Sequence || type == Type::Object ? Type::Mixed : type;
}

bool has_ids(Type type) { return type == Type::Record || type == Type::Sequence; }

// Points the long views at copies in `heap`. Most are short enough that a call of memcpy for each would be
// most of the work, so they are gathered with copies of one size, and reach the heap many at a time.
void copy_texts(std::span<TextView> views, TextHeap& heap) {
  constexpr size_t kAtOnce = 48;
  constexpr size_t kRun = 256;
  std::array<char, kAtOnce * kRun> gathered;
  for (size_t begin = 0; begin < views.size(); begin += kRun) {
    const std::span<TextView> run = views.subspan(begin, std::min(kRun, views.size() - begin));
    size_t size = 0;
    for (TextView& view : run) {
      if (view.size > kAtOnce) {
        view = heap.add(view.view());
      } else if (!view.is_inline()) {
        std::memcpy(gathered.data() + size, view.view().data(), kAtOnce);
        size += view.size;
      }
    }
    if (size == 0) continue;
    const TextView all = heap.add({gathered.data(), size});
    const char* next = all.view().data();
    for (TextView& view : run) {
      if (view.is_inline() || view.size > kAtOnce) continue;
      std::memcpy(view.bytes.data() + 4, static_cast<const void*>(&next), sizeof next);
      next += view.size;
    }
  }
}

}  // namespace

void Column::prepare(Type type, Counted* owner, size_t size) {
  if (type_ == Type::Null || size_ == 0) {
    if (!is_flat() || type != type_ || (has_ids(type) && owner != owner_.get())) {
      Column fresh = unfilled(type, std::max(size, size_), Ref<Counted>(has_ids(type) ? owner : nullptr));
      fresh.size_ = size_;
      if (size_ > 0 && type != Type::Mixed) {
        std::fill_n(fresh.data_.data(), size_ * element_size(type), std::byte{0});
        fresh.nulls_ = Mask(std::max(size, size_), 1);
      }
      *this = std::move(fresh);
    }
  } else {
    if (!is_flat()) *this = flattened();
    if (type_ == Type::Int && type == Type::Long) {
      *this = widened(Type::Long);
    } else if (type_ != type ? type_ != Type::Long || type != Type::Int
                             : has_ids(type) && owner != owner_.get()) {
      if (type_ != Type::Mixed) *this = boxed();
    }
  }
  make_writable(size);
}

void Column::prepare_for(const Value& value, size_t size) {
  if (!value.is_null()) {
    return prepare(column_type_for(value), value.is(Type::Record) ? value.as_record().store : nullptr, size);
  }
  if (!is_flat()) *this = flattened();
  make_writable(size);
}

// Returns `rows` in this column's representation.
Column Column::prepare_for(Column rows, size_t size) {
  if (rows.type_ == Type::Null) {
    prepare_for(Value(), size);
    rows.prepare(type_, owner_.get(), rows.size_);
    return rows;
  }
  if (!rows.is_flat()) rows = rows.flattened();
  prepare(rows.type_, rows.owner_.get(), size);
  return type_ == Type::Mixed ? rows.boxed() : rows.widened(type_);
}

void Column::make_writable(size_t size) {
  const size_t capacity = size > size_ ? std::max(size, std::min(size_ * 2, kMostRowsInMemory)) : size_;
  if (!data_.writable(size * element_size(type_))) {
    Column copy = unfilled(type_, capacity, nullptr);
    with_element(type_, [&]<class T>() { std::copy_n(data<T>(), size_, copy.writable<T>()); });
    // The allocator would keep the outgrown buffers of a large table in memory, up to its size again.
    constexpr size_t kLargeBytes = size_t{8} << 20;
    const size_t bytes = size_ * element_size(type_);
    if (bytes >= kLargeBytes && type_ != Type::Mixed && data_.writable(bytes))
      memory::discard_pages({data_.data(), bytes});
    data_ = std::move(copy.data_);
  }
  if (nulls_ && !nulls_.writable(size)) {
    Mask copy(capacity);
    std::copy_n(nulls_.data(), size_, copy.data());
    nulls_ = std::move(copy);
  }
}

void Column::mark_null(size_t row) {
  if (!nulls_) nulls_ = Mask(std::max(size_, row + 1), 0);
  nulls_[row] = 1;
}

TextHeap& Column::own_heap() {
  if (!owner_) owner_ = make<TextHeap>();
  if (!owner_->unique()) owner_ = make<TextHeap>(Ref<TextHeap>(static_cast<TextHeap*>(owner_.get())));
  return static_cast<TextHeap&>(*owner_);
}

void Column::store_value(size_t row, const Value& value) {
  if (type_ == Type::Mixed) {
    writable<Value>()[row] = value;
    return;
  }
  if (value.is_null()) {
    std::fill_n(data_.data() + row * element_size(type_), element_size(type_), std::byte{0});
    return mark_null(row);
  }
  if (nulls_) nulls_[row] = 0;
  if (type_ == Type::String) {
    const std::string_view text = value.as_text();
    writable<TextView>()[row] =
        text.size() <= TextView::kLongestInline ? TextView::of(text) : own_heap().add(text);
  } else if (type_ == Type::Record) {
    writable<uint32_t>()[row] = value.as_record().row;
  } else if (type_ == Type::Double) {
    writable<double>()[row] = value.as_double();
  } else {
    with_integer_element(type_, [&]<class T>() { writable<T>()[row] = static_cast<T>(value.as_integer()); });
  }
}

void Column::push_back(const Value& value) {
  if (is_flat() && value.type() == type_ && type_ < Type::String && !nulls_ &&
      data_.writable((size_ + 1) * element_size(type_))) {
    return store_value(size_++, value);
  }
  if (type_ == Type::Null && value.is_null()) {
    ++size_;
    return;
  }
  prepare_for(value, size_ + 1);
  store_value(size_, value);
  ++size_;
}

void Column::set(size_t row, const Value& value) {
  if (is_flat() && value.type() == type_ && type_ < Type::String && !nulls_ && data_.writable(0))
    return store_value(row, value);
  if (type_ == Type::Null && value.is_null()) return;
  prepare_for(value, size_);
  store_value(row, value);
  if (type_ == Type::String && owner_ && owner_->unique() && own_heap().bytes() > own_heap().compact_at) {
    // Overwritten text is garbage in the heap.
    Ref<TextHeap> heap = make<TextHeap>();
    for (TextView& view : std::span(writable<TextView>(), size_)) view = heap->add(view.view());
    heap->compact_at = 2 * heap->bytes() + size_ * sizeof(TextView) + 4096;
    owner_ = std::move(heap);
  }
}

bool Column::extend_without_copying(Column& rows) {
  if (type_ == Type::Null && rows.type_ == Type::Null) return true;
  if (form_ != Form::Range || rows.form_ != Form::Range || type_ != rows.type_) return false;
  if (owner_ == rows.owner_) return first_id_ + size_ == rows.first_id_;
  // Lists that nobody else can see have no identity to keep, so they are merged.
  if (!holds_lists() || !rows.holds_lists() || !owner_->unique() || !rows.owner_->unique() ||
      first_id_ + size_ != lists().size() || rows.size_ != rows.lists().size()) {
    return false;
  }
  lists().append(std::move(rows.lists()));
  return true;
}

bool Column::append_scaled(const Column& rows) {
  const bool stays_scaled = is_scaled() && size_ > 0
                                ? rows.type_ == Type::Null || (rows.is_scaled() && rows.places_ == places_)
                                : rows.is_scaled() && (size_ == 0 || type_ == Type::Null);
  if (!stays_scaled) return false;
  const int places = rows.is_scaled() ? rows.places_ : places_;
  if (!is_scaled())
    *this =
        scaled(of(Type::Long, Array<int64_t>(size_, 0), size_, size_ > 0 ? find_nulls() : Mask()), places);
  // The buffers stay unshared while they grow, and the column is Scaled again even if memory runs out.
  const auto rescale = [places](Column* column) { *column = scaled(std::move(*column), places); };
  const std::unique_ptr<Column, decltype(rescale)> guard(this, rescale);
  type_ = Type::Long;
  form_ = Form::Flat;
  append(rows.is_scaled() ? rows.unscaled() : rows);
  return true;
}

void Column::append(Column rows) {
  if (rows.size_ == 0 || append_scaled(rows)) return;
  const size_t size = size_ + rows.size_;
  if (size_ == 0 && (rows.form_ == Form::Range || rows.type_ == Type::Null)) {
    *this = std::move(rows);
    return;
  }
  if (!extend_without_copying(rows)) {
    rows = prepare_for(std::move(rows), size);
    with_element(type_, [&]<class T>() { std::copy_n(rows.data<T>(), rows.size_, writable<T>() + size_); });
    if (type_ == Type::String && rows.owner_)
      copy_texts({writable<TextView>() + size_, rows.size_}, own_heap());
    if (rows.nulls_ && !nulls_) nulls_ = Mask(size, 0);
    if (rows.nulls_) std::copy_n(rows.nulls_.data(), rows.size_, nulls_.data() + size_);
    if (nulls_ && !rows.nulls_) std::fill_n(nulls_.data() + size_, rows.size_, 0);
  }
  size_ = size;
}

void Column::scatter(const uint32_t* rows, Column values) {
  if (values.size_ == 0 || (type_ == Type::Null && values.type_ == Type::Null)) return;
  values = prepare_for(std::move(values), size_);
  if (type_ == Type::String) {
    for (size_t i = 0; i < values.size_; ++i) set(rows[i], values.get(i));
    return;
  }
  with_element(type_, [&]<class T>() {
    const T* from = values.data<T>();
    T* to = writable<T>();
    for (size_t i = 0, count = values.size_; i < count; ++i) to[rows[i]] = from[i];
  });
  if (values.nulls_ && !nulls_) nulls_ = Mask(size_, 0);
  for (size_t i = 0; nulls_ && i < values.size_; ++i) nulls_[rows[i]] = values.nulls_ ? values.nulls_[i] : 0;
}

void Column::reserve(size_t size) {
  if (size <= size_) return;
  if (is_flat()) make_writable(size);
  if (is_scaled() && !data_.writable(size * sizeof(int64_t))) {
    Column longs = unscaled();
    longs.make_writable(size);
    *this = scaled(std::move(longs), places_);
  }
}

}  // namespace spl
