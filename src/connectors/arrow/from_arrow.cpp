// from_arrow(), of arrow_columns.h.
#include <charconv>

#include "connectors/arrow/arrow_columns.h"
#include "connectors/text/charset.h"
#include "data/blob.h"
#include "data/distinct_names.h"
#include "data/sequence.h"

namespace spl {
namespace {

int number_in(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Rows [first, first + size) of one array.
class ArrowRows {
 public:
  ArrowRows(const ArrowSchema& type, const ArrowArray& array, size_t first, size_t size,
            const TimestampWarnings& warnings)
      : type_(type),
        array_(array),
        format_(type.format),
        first_(first + static_cast<size_t>(array.offset)),
        size_(size),
        warnings_(warnings) {
    if (first + size > static_cast<size_t>(array.length)) fail("its columns differ in length");
    if (array.null_count == 0 || array.n_buffers == 0 || array.buffers[0] == nullptr) return;
    nulls_ = bits(0, true);
  }

  [[nodiscard]] Column column() const {
    if (format_ == "n" || size_ == 0) return Column::constant({}, size_);
    if (type_.dictionary != nullptr) return decoded();
    if (format_.starts_with("d:")) return decimals();
    if (format_.starts_with("w:")) return fixed_blobs(static_cast<size_t>(number_in(format_.substr(2))));
    if (format_ == "+s") return records();
    if (format_ == "+l" || format_ == "+m") return lists(offsets<int32_t>());
    if (format_ == "+L") return lists(offsets<int64_t>());
    if (format_.starts_with("+w:")) return lists(strides(static_cast<size_t>(number_in(format_.substr(3)))));
    if (format_ == "u" || format_ == "z") return strings(offsets<int32_t>());
    if (format_ == "U" || format_ == "Z") return strings(offsets<int64_t>());
    if (format_ == "vu" || format_ == "vz") return viewed_strings();
    return format_[0] == 't' ? moments() : numbers();
  }

 private:
  [[noreturn]] void fail_unknown() const {
    throw Error(fmt::format("column {} has the Arrow type {}, which cannot be read", type_.name, format_),
                "List the other fields.");
  }
  [[nodiscard]] bool is_null(size_t row) const { return nulls_ && nulls_[row] != 0; }
  template <class T>
  [[nodiscard]] const T* values() const {
    return static_cast<const T*>(array_.buffers[1]) + first_;
  }
  [[nodiscard]] Column child(size_t index, size_t first, size_t size) const {
    return ArrowRows(*type_.children[index], *array_.children[index], first, size, warnings_).column();
  }

  [[nodiscard]] Mask bits(size_t buffer, bool negated) const {
    const auto* bytes = static_cast<const uint8_t*>(array_.buffers[buffer]);
    Mask mask(size_);
    for (size_t row = 0, at = first_; row < size_; ++row, ++at)
      mask[row] = ((bytes[at / 8] >> (at % 8)) & 1) ^ (negated ? 1 : 0);
    return mask;
  }

  template <class To, class From>
  [[nodiscard]] Column copied(Type type) const {
    Array<To> out(size_);
    std::copy_n(values<From>(), size_, out.data());
    return Column::of(type, std::move(out), size_, nulls_);
  }

  [[nodiscard]] Column boxed(const std::function<Value(size_t row)>& value) const {
    Column out;
    for (size_t row = 0; row < size_; ++row) out.push_back(is_null(row) ? Value() : value(row));
    return out;
  }

  [[nodiscard]] Column numbers() const {
    switch (format_.size() == 1 ? format_[0] : 0) {
      case 'b': return Column::of(Type::Bool, bits(1, false), size_, nulls_);
      case 'c': return copied<int32_t, int8_t>(Type::Int);
      case 'C': return copied<int32_t, uint8_t>(Type::Int);
      case 's': return copied<int32_t, int16_t>(Type::Int);
      case 'S': return copied<int32_t, uint16_t>(Type::Int);
      case 'i': return copied<int32_t, int32_t>(Type::Int);
      case 'I': return copied<int64_t, uint32_t>(Type::Long);
      case 'l': return copied<int64_t, int64_t>(Type::Long);
      case 'f': return copied<double, float>(Type::Double);
      case 'g': return copied<double, double>(Type::Double);
      case 'L':
        if (std::all_of(values<int64_t>(), values<int64_t>() + size_, [](int64_t n) { return n >= 0; }))
          return copied<int64_t, int64_t>(Type::Long);
        return boxed([&](size_t row) { return Value(Decimal::from_wide(values<uint64_t>()[row])); });
      default: fail_unknown();
    }
  }

  // The format is d:digits,places or d:digits,places,bits.
  [[nodiscard]] Column decimals() const {
    const std::string_view rest = format_.substr(format_.find(',') + 1);
    const size_t comma = rest.find(',');
    const size_t bytes = comma == std::string_view::npos ? 16 : number_in(rest.substr(comma + 1)) / 8;
    const int places = number_in(rest);
    if (bytes > sizeof(__int128) || std::abs(int64_t{places}) > Decimal::kMostDigits) fail_unknown();
    return boxed([&](size_t row) {
      const char* digits = static_cast<const char*>(array_.buffers[1]) + (first_ + row) * bytes;
      __int128 number = static_cast<int8_t>(digits[bytes - 1]) < 0 ? -1 : 0;
      std::memcpy(&number, digits, bytes);
      return Value(Decimal::from_wide(number, places));
    });
  }

  // Times and timestamps, in milliseconds.
  template <class T, int64_t kPerMilli, int64_t kMillisEach = 1>
  [[nodiscard]] Column in_millis(Type type, int64_t least, int64_t end) const {
    Array<int64_t> millis(size_);
    bool is_cut = false;
    bool fits = true;
    for (size_t row = 0; row < size_; ++row) {
      const int64_t ticks = is_null(row) ? 0 : values<T>()[row];
      fits &= !__builtin_mul_overflow(floor_divide(ticks, kPerMilli), kMillisEach, &millis[row]);
      fits &= millis[row] >= least && millis[row] < end;
      is_cut |= ticks % kPerMilli != 0;
    }
    if (!fits) fail("column {} holds a date or time that is out of range", type_.name);
    warnings_.note({.is_cut = is_cut});
    if (type == Type::DateTime) return Column::of(type, std::move(millis), size_, nulls_);
    Array<int32_t> narrow(size_);
    const auto in_units = [&](int64_t n) {
      return static_cast<int32_t>(type == Type::Date ? n / kMillisPerDay : n);
    };
    std::transform(millis.data(), millis.data() + size_, narrow.data(), in_units);
    return Column::of(type, std::move(narrow), size_, nulls_);
  }

  [[nodiscard]] Column moments() const {
    constexpr int64_t kLeast = Date::kFirst * kMillisPerDay;
    constexpr int64_t kEnd = (Date::kLast + 1) * kMillisPerDay;
    const std::string_view unit = format_.substr(1, 2);
    if (unit == "dD") {
      const auto fits = [](int32_t days) { return days >= Date::kFirst && days <= Date::kLast; };
      if (std::all_of(values<int32_t>(), values<int32_t>() + size_, fits))
        return copied<int32_t, int32_t>(Type::Date);
      return in_millis<int32_t, 1, kMillisPerDay>(Type::Date, kLeast, kEnd);
    }
    if (unit == "dm") return in_millis<int64_t, 1>(Type::Date, kLeast, kEnd);
    if (unit == "ts") return in_millis<int32_t, 1, 1000>(Type::Time, 0, kMillisPerDay);
    if (unit == "tm") return in_millis<int32_t, 1>(Type::Time, 0, kMillisPerDay);
    if (unit == "tu") return in_millis<int64_t, 1000>(Type::Time, 0, kMillisPerDay);
    if (unit == "tn") return in_millis<int64_t, 1'000'000>(Type::Time, 0, kMillisPerDay);
    if (unit == "ss") return in_millis<int64_t, 1, 1000>(Type::DateTime, kLeast, kEnd);
    if (unit == "sm") return in_millis<int64_t, 1>(Type::DateTime, kLeast, kEnd);
    if (unit == "su") return in_millis<int64_t, 1000>(Type::DateTime, kLeast, kEnd);
    if (unit == "sn") return in_millis<int64_t, 1'000'000>(Type::DateTime, kLeast, kEnd);
    fail_unknown();
  }

  struct Runs {
    size_t start;
    Vector<uint32_t> offsets;  // From `start`.
  };
  template <class T>
  [[nodiscard]] Runs offsets() const {
    const T* given = values<T>();
    if (static_cast<uint64_t>(given[size_] - given[0]) > INT32_MAX) fail("column {} is too wide", type_.name);
    Runs runs{static_cast<size_t>(given[0]), Vector<uint32_t>(size_ + 1)};
    for (size_t row = 0; row <= size_; ++row)
      runs.offsets[row] = static_cast<uint32_t>(given[row] - given[0]);
    return runs;
  }
  [[nodiscard]] Runs strides(size_t stride) const {
    Runs runs{first_ * stride, Vector<uint32_t>(size_ + 1)};
    for (size_t row = 0; row <= size_; ++row) runs.offsets[row] = static_cast<uint32_t>(row * stride);
    return runs;
  }

  [[nodiscard]] Column fixed_blobs(size_t width) const {
    const char* bytes = static_cast<const char*>(array_.buffers[1]) + first_ * width;
    return boxed([&](size_t row) { return blob_of({bytes + row * width, width}); });
  }

  void require_utf8(std::string_view text) const {
    if (valid_utf8_length(text) < text.size()) fail("column {} holds text that is not UTF-8", type_.name);
  }

  [[nodiscard]] Column strings(const Runs& runs) const {
    const size_t total = runs.offsets.back();
    const Array<char> bytes(total);
    if (total > 0) std::memcpy(bytes.data(), static_cast<const char*>(array_.buffers[2]) + runs.start, total);
    const auto text = [&](size_t row) {
      return std::string_view(bytes.data() + runs.offsets[row], runs.offsets[row + 1] - runs.offsets[row]);
    };
    if (format_ == "z" || format_ == "Z") return boxed([&](size_t row) { return blob_of(text(row)); });
    require_utf8({bytes.data(), total});
    Array<TextView> views(size_);
    for (size_t row = 0; row < size_; ++row) views[row] = TextView::of(text(row));
    return Column::text(std::move(views), size_, nulls_, make<TextHeap>(Ref<Buffer>(bytes.buffer())));
  }

  [[nodiscard]] Column viewed_strings() const {
    struct View {
      uint32_t size, prefix, buffer, offset;
    };
    return boxed([&](size_t row) {
      const View& view = values<View>()[row];
      const std::string_view text(
          view.size <= TextView::kLongestInline
              ? reinterpret_cast<const char*>(&view) + sizeof view.size
              : static_cast<const char*>(array_.buffers[2 + view.buffer]) + view.offset,
          view.size);
      if (format_ == "vz") return blob_of(text);
      require_utf8(text);
      return Value(text);
    });
  }

  [[nodiscard]] Column decoded() const {
    const auto count = static_cast<size_t>(array_.dictionary->length);
    Column entries = ArrowRows(*type_.dictionary, *array_.dictionary, 0, count, warnings_).column();
    if (count == 0) return Column::constant({}, size_);
    const Column indexes = numbers();
    Array<uint32_t> codes(size_);
    uint64_t highest = 0;
    for (size_t row = 0; row < size_; ++row) {
      const int64_t code =
          indexes.type() == Type::Int ? indexes.data<int32_t>()[row] : indexes.get(row).as_integer();
      codes[row] = is_null(row) ? 0 : static_cast<uint32_t>(code);
      highest = std::max<uint64_t>(highest, codes[row]);
    }
    if (highest >= count) fail("column {} has a code that its dictionary lacks", type_.name);
    if (entries.type() != Type::String || !entries.is_flat() || entries.nulls())
      return entries.gather(codes.data(), size_, nulls_);
    return Column::coded(std::move(codes), size_, nulls_, make<Dictionary>(std::move(entries)));
  }

  [[nodiscard]] Column with_nulls(Column values) const { return nulls_ ? values.with_nulls(nulls_) : values; }

  [[nodiscard]] Column lists(Runs runs) const {
    Column members = child(0, runs.start, runs.offsets.back());
    return with_nulls(Column::lists(make<Lists>(std::move(runs.offsets), std::move(members))));
  }

  [[nodiscard]] Column records() const {
    std::vector<std::string> names;
    for (int64_t i = 0; i < type_.n_children; ++i) names.emplace_back(type_.children[i]->name);
    const Ref<Store> store = make<Store>(make<Schema>(distinct_names(names)), size_, Store::Life::Passing);
    for (size_t i = 0; i < names.size(); ++i) store->column(i) = child(i, first_, size_);
    return with_nulls(Column::records(store, 0, size_));
  }

  const ArrowSchema& type_;
  const ArrowArray& array_;
  std::string_view format_;
  size_t first_;
  size_t size_;
  const TimestampWarnings& warnings_;
  Mask nulls_;
};

}  // namespace

Column from_arrow(const ArrowSchema& type, const ArrowArray& array, const TimestampWarnings& warnings) {
  return ArrowRows(type, array, 0, static_cast<size_t>(array.length), warnings).column();
}

}  // namespace spl
