// Making columns and reading them. Edits are in column_edit.cpp.
#include "data/column.h"

#include <memory>
#include <numeric>

#include "data/sequence.h"
#include "data/store.h"
#include "kernels/dispatch.h"
#include "kernels/masks.h"

namespace spl {
namespace {

// Every element up to its end is a live Value.
class ValueBuffer final : public Buffer {
 public:
  static Array<std::byte> of_nulls(size_t count) {
    Ref<Buffer> buffer = create_as<ValueBuffer>(count * sizeof(Value));
    std::byte* data = buffer->begin();
    std::fill(data, buffer->end(), std::byte{0});
    return {std::move(buffer), data};
  }
  ~ValueBuffer() override { std::destroy(values().begin(), values().end()); }
  void list_references(const Visitor& visit) const override {
    for (const Value& value : values()) visit(value.counted());
  }

 private:
  [[nodiscard]] std::span<Value> values() const {
    return {reinterpret_cast<Value*>(begin()), static_cast<size_t>(end() - begin()) / sizeof(Value)};
  }
};

template <class T>
void gather_elements(const T* from, const uint32_t* rows, size_t count, T* to) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) to[i] = from[rows[i]];
}

template <class From, class To>
Array<To> converted(const From* from, size_t count) {
  Array<To> result(count);
  kernels::vectorized([=, to = result.data()] {
    for (size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
  });
  return result;
}

}  // namespace

Column::Column(const Column& other) = default;
Column::Column(Column&& other) noexcept = default;
Column& Column::operator=(const Column& other) = default;
Column& Column::operator=(Column&& other) noexcept = default;
Column::~Column() = default;

Column Column::constant(Value value, size_t size) {
  Column column(value.type(), Form::Constant, size, {}, {}, nullptr);
  column.constant_ = std::move(value);
  return column;
}

Column Column::text(Array<TextView> views, size_t size, Mask nulls, Ref<TextHeap> heap) {
  return {Type::String,     Form::Flat,     size, std::move(views).as<std::byte>(),
          std::move(nulls), std::move(heap)};
}

Column Column::coded(Array<uint32_t> codes, size_t size, Mask nulls, Ref<Dictionary> dictionary) {
  return {Type::String,     Form::Coded,          size, std::move(codes).as<std::byte>(),
          std::move(nulls), std::move(dictionary)};
}

Column Column::records(Ref<Store> store, size_t first_id, size_t size) {
  Column column(Type::Record, Form::Range, size, {}, {}, std::move(store));
  column.first_id_ = static_cast<uint32_t>(first_id);
  return column;
}

Column Column::records(Ref<Store> store, Array<uint32_t> ids, size_t size, Mask nulls) {
  if (store->size() == 0 && size > 0) return constant({}, size);
  return {Type::Record, Form::Flat, size, std::move(ids).as<std::byte>(), std::move(nulls), std::move(store)};
}

Column Column::lists(Ref<Lists> lists) {
  const size_t size = lists->size();
  return {Type::Sequence, Form::Range, size, {}, {}, std::move(lists)};
}

Column Column::scaled(Column unscaled, int places) {
  unscaled.type_ = Type::Mixed;
  unscaled.form_ = Form::Scaled;
  unscaled.places_ = static_cast<uint8_t>(places);
  return unscaled;
}

Column Column::unfilled(Type type, size_t size, Ref<Counted> owner) {
  if (size > kMostRowsInMemory) fail("a sequence may have {} members at most", kMostRowsInMemory);
  Array<std::byte> data =
      type == Type::Mixed ? ValueBuffer::of_nulls(size) : Array<std::byte>(size * element_size(type));
  return {type, Form::Flat, size, std::move(data), {}, std::move(owner)};
}

Dictionary& Column::dictionary() const { return static_cast<Dictionary&>(*owner_); }
Store& Column::store() const { return static_cast<Store&>(*owner_); }
Lists& Column::lists() const { return static_cast<Lists&>(*owner_); }

bool Column::holds_lists() const { return type_ == Type::Sequence && !is_constant() && !lists().is_edited(); }

Value Column::get(size_t row) const {
  if (is_constant()) return constant_;
  if (nulls_ && nulls_[row] != 0) return {};
  switch (type_) {
    case Type::Bool: return Value(data<uint8_t>()[row] != 0);
    case Type::Int: return Value(data<int32_t>()[row]);
    case Type::Long: return Value(data<int64_t>()[row]);
    case Type::Double: return Value(data<double>()[row]);
    case Type::Date: return Value(Date{data<int32_t>()[row]});
    case Type::Time: return Value(Time{data<int32_t>()[row]});
    case Type::DateTime: return Value(DateTime{data<int64_t>()[row]});
    case Type::String:
      return Value(
          (is_flat() ? data<TextView>()[row] : dictionary().values.data<TextView>()[id(row)]).view());
    case Type::Record: return Value(Record{&store(), id(row)});
    case Type::Sequence: return Value(make<Sequence>(Ref<Lists>(&lists()), id(row)));
    default: return is_flat() ? data<Value>()[row] : Value(Decimal::from_wide(data<int64_t>()[row], places_));
  }
}

Mask Column::find_nulls() const {
  if (type_ == Type::Null) return {size_, 1};
  if (!is_boxed()) return nulls_;
  Mask result(size_);
  for (size_t i = 0; i < size_; ++i) result[i] = data<Value>()[i].is_null() ? 1 : 0;
  return result;
}

Mask Column::find_true() const {
  if (is_constant()) return {size_, static_cast<uint8_t>(constant_.is_true())};
  if (!nulls_ && !is_boxed()) return type_ == Type::Bool ? array<uint8_t>() : Mask(size_, 1);
  Mask result(size_);
  if (is_boxed()) {
    for (size_t i = 0; i < size_; ++i) result[i] = data<Value>()[i].is_true() ? 1 : 0;
  } else if (type_ == Type::Bool) {
    kernels::mask_and_not(data<uint8_t>(), nulls_.data(), size_, result.data());
  } else {
    kernels::mask_not(nulls_.data(), size_, result.data());
  }
  return result;
}

Column Column::slice(size_t begin, size_t size) const {
  if (is_constant()) return constant(constant_, size);
  if (is_scaled()) return scaled(unscaled().slice(begin, size), places_);
  const size_t width = form_ == Form::Coded ? sizeof(uint32_t) : element_size(type_);
  Column result(type_, form_, size, data_.from(begin * width), nulls_.from(begin), owner_);
  result.first_id_ = static_cast<uint32_t>(first_id_ + begin);
  return result;
}

Column Column::gather(const uint32_t* rows, size_t count, const Mask& missing) const {
  if (size_ == 0 && count > 0) return constant({}, count);
  if (is_constant()) return constant(constant_, count).with_nulls(missing);
  if (is_scaled()) return scaled(unscaled().gather(rows, count, missing), places_);
  const Type element = form_ == Form::Coded ? Type::Int : type_;
  Column result = unfilled(element, count, owner_);
  if (form_ == Form::Range) {
    kernels::vectorized([=, first = first_id_, ids = result.writable<uint32_t>()] {
      for (size_t i = 0; i < count; ++i) ids[i] = first + rows[i];
    });
  } else {
    with_element(element, [&]<class T>() { gather_elements(data<T>(), rows, count, result.writable<T>()); });
    result.type_ = type_;
    result.form_ = form_;
  }
  if (nulls_) {
    result.nulls_ = Mask(count);
    gather_elements(nulls_.data(), rows, count, result.nulls_.data());
  }
  if (missing) return result.with_nulls(missing);
  return result;
}

Column Column::filter(const uint8_t* keep) const {
  const size_t count = kernels::count_set(keep, size_);
  if (count == size_) return *this;
  const Array<uint32_t> rows(count);
  kernels::rows_of(keep, size_, rows.data());
  return gather(rows.data(), count);
}

Column Column::with_nulls(const Mask& missing) const {
  if (!missing || type_ == Type::Null) return *this;
  Column result = form_ == Form::Coded || is_scaled() ? *this : flattened();
  if (result.is_boxed()) {
    for (size_t i = 0; i < size_; ++i) {
      if (missing[i] != 0) result.set(i, {});
    }
  } else if (nulls_) {
    result.nulls_ = Mask(size_);
    kernels::mask_or(nulls_.data(), missing.data(), size_, result.nulls_.data());
  } else {
    result.nulls_ = missing;
  }
  return result;
}

Column Column::flattened() const {
  if (is_flat()) return *this;
  if (is_scaled()) return boxed();
  if (form_ == Form::Coded) return dictionary().values.gather(data<uint32_t>(), size_, nulls_);
  if (form_ == Form::Range) {
    Column result = unfilled(type_, size_, owner_);
    std::iota(result.writable<uint32_t>(), result.writable<uint32_t>() + size_, first_id_);
    return result;
  }
  if (type_ == Type::Null) return unfilled(Type::Mixed, size_, nullptr);
  Column one;
  one.prepare_for(constant_, 1);
  one.store_value(0, constant_);
  Column result = unfilled(one.type_, size_, one.owner_);
  with_element(one.type_, [&]<class T>() { std::fill_n(result.writable<T>(), size_, one.data<T>()[0]); });
  return result;
}

Column Column::boxed() const {
  if (is_boxed()) return *this;
  Column result = unfilled(Type::Mixed, size_, nullptr);
  for (size_t i = 0; i < size_; ++i) result.writable<Value>()[i] = get(i);
  return result;
}

Column Column::widened(Type wider) const {
  if (wider == type_) return *this;
  if (is_constant()) {
    return constant(wider == Type::Long ? Value(constant_.as_integer()) : Value(constant_.to_double()),
                    size_);
  }
  if (wider == Type::Long)
    return of(wider, converted<int32_t, int64_t>(data<int32_t>(), size_), size_, nulls_);
  if (type_ == Type::Int) return of(wider, converted<int32_t, double>(data<int32_t>(), size_), size_, nulls_);
  return of(wider, converted<int64_t, double>(data<int64_t>(), size_), size_, nulls_);
}

size_t Column::bytes() const {
  if (is_scaled()) return unscaled().bytes();
  if (is_constant())
    return size_ * (type_ == Type::String ? sizeof(TextView) + constant_.as_text().size() : 1);
  size_t total = size_ * (element_size(type_) + (nulls_ ? 1 : 0));
  if (type_ == Type::String) {
    const auto* views = (is_flat() ? *this : dictionary().values).data<TextView>();
    for (size_t i = 0; i < size_; ++i) {
      const TextView& view = views[is_flat() ? i : id(i)];
      total += view.is_inline() ? 0 : view.size;
    }
  } else if (type_ == Type::Mixed) {
    for (const Value& value : std::span(data<Value>(), size_)) {
      if (value.is(Type::String)) total += value.as_text().size();
      if (value.is(Type::Sequence)) total += value.as_sequence().size() * sizeof(Value);
    }
  } else if (type_ == Type::Sequence) {
    for (size_t i = 0; i < size_; ++i) total += lists().length(id(i)) * sizeof(Value);
  }
  return total;
}

void Column::list_references(const Counted::Visitor& visit) const {
  if (is_boxed()) visit(data_.buffer());
  if (type_ == Type::Record || type_ == Type::Sequence) visit(owner_.get());
  visit(constant_.counted());
}

bool is_same_memory(const Column& a, const Column& b) {
  if (a.type() != b.type() || a.form() != b.form() || a.size() != b.size()) return false;
  if (a.is_constant()) return std::memcmp(&a.constant_value(), &b.constant_value(), sizeof(Value)) == 0;
  return a.data<std::byte>() == b.data<std::byte>() && a.nulls().data() == b.nulls().data() &&
         (a.form() != Column::Form::Range || a.first_id() == b.first_id()) &&
         (!a.holds_records() || &a.store() == &b.store()) &&
         (a.type() != Type::Sequence || &a.lists() == &b.lists()) && a.places() == b.places() &&
         (a.form() != Column::Form::Coded || &a.dictionary() == &b.dictionary());
}

}  // namespace spl
