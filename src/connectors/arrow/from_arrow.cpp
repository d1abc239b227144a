// from_arrow(), of arrow_columns.h.
#include <charconv>
#include <cmath>

#include "connectors/arrow/arrow_columns.h"
#include "connectors/arrow/arrow_rows.h"
#include "data/blob.h"
#include "data/distinct_names.h"
#include "data/key_index.h"
#include "data/sequence.h"
#include "kernels/bounds.h"
#include "kernels/dispatch.h"

namespace spl {
namespace {

int number_in(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view name_of(const ArrowSchema& type) { return type.name != nullptr ? type.name : ""; }

// The name of the type that this one only stores, if any. Metadata is a count, and then texts after their
// sizes.
std::string_view extension_of(const ArrowSchema& type) {
  const char* at = type.metadata;
  const auto number = [&] {
    uint32_t read = 0;
    std::memcpy(&read, std::exchange(at, at + sizeof read), sizeof read);
    return read;
  };
  const auto text = [&] {
    const uint32_t size = number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (uint32_t count = at != nullptr ? number() : 0; count > 0; --count) {
    const std::string_view key = text();
    if (const std::string_view value = text(); key == "ARROW:extension:name") return value;
  }
  return {};
}

double half_float(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double finite = std::ldexp(exponent == 0 ? fraction * 2 : fraction + 1024, exponent - 25);
  const double magnitude = exponent < 31 ? finite : fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

// A signed integer of up to 32 bytes, the lowest first.
Decimal wide_decimal(const char* digits, size_t bytes, int places) {
  __int128 low = static_cast<int8_t>(digits[bytes - 1]) < 0 ? -1 : 0;
  __int128 high = low;
  std::memcpy(&low, digits, std::min(bytes, sizeof low));
  if (bytes > sizeof low) std::memcpy(&high, digits + sizeof low, sizeof high);
  if (high == (low < 0 ? -1 : 0)) return Decimal::from_wide(low, places);
  const Decimal word = Decimal::from_wide(__int128{1} << 64);
  const Decimal upper =
      Decimal::from_wide(high) * word + Decimal::from_wide(static_cast<uint64_t>(low >> 64));
  return upper * Decimal::from_wide(__int128{1} << 64, places) +
         Decimal::from_wide(static_cast<uint64_t>(low), places);
}

class Conversion : ArrowRows {
 public:
  Conversion(ArrowRows rows, const TimestampWarnings& warnings)
      : ArrowRows(std::move(rows)), warnings_(warnings) {}

  [[nodiscard]] Column column() const {
    if (format == "n" || size == 0) return Column::constant({}, size);
    if (type.dictionary != nullptr) return decoded();
    const std::string_view extension = extension_of(type);
    if (extension == "pandas.period") {
      throw Error(fmt::format("column {} holds periods, for which SPL has no type", name),
                  "Convert it to dates or text first, or list the other fields.");
    }
    if (extension == "arrow.bool8")
      return boxed([&](size_t row) { return Value(values<int8_t>()[row] != 0); });
    if (format == "_pli128") return decimals(sizeof(__int128), 0);  // Polars' Int128.
    if (is_arrow_text(format)) return arrow_text(*this);
    if (format == "z" || format == "Z" || format == "vz")
      return boxed([&](size_t row) { return blob_of(arrow_bytes(*this, row)); });
    if (format.starts_with("d:")) return decimals();
    if (format.starts_with("w:")) return fixed_blobs(static_cast<size_t>(number_in(format.substr(2))));
    if (format == "+s") return records();
    if (format == "+r") return runs();
    if (format == "+l" || format == "+m") return lists(offsets<int32_t>());
    if (format == "+L") return lists(offsets<int64_t>());
    if (format.starts_with("+w:")) return lists(strides(static_cast<size_t>(number_in(format.substr(3)))));
    return format.starts_with('t') ? moments() : numbers();
  }

 private:
  [[noreturn]] void fail_unknown() const {
    if (format.starts_with("tD") || format.starts_with("ti")) {
      throw Error(fmt::format("column {} holds durations, for which SPL has no type", name),
                  "Convert it to a number of seconds first, or list the other fields.");
    }
    throw Error(fmt::format("column {} has the Arrow type {}, which cannot be read", name, format),
                "Convert it to another type first, or list the other fields.");
  }
  [[nodiscard]] Column child(size_t index, size_t begin, size_t count) const {
    const ArrowSchema& own = *type.children[index];
    const std::string_view own_name = format == "+s" ? name_of(own) : name;
    return Conversion({own, *array.children[index], begin, count, own_name, lender}, warnings_).column();
  }

  template <class T>
  [[nodiscard]] Column same(Type as) const {
    return Column::of(as, elements<T>(), size, nulls);
  }

  template <class To, class From>
  [[nodiscard]] Column widened(Type as) const {
    Array<To> out(size);
    kernels::vectorized(
        [from = values<From>(), to = out.data(), count = size] { std::copy_n(from, count, to); });
    return Column::of(as, std::move(out), size, nulls);
  }

  [[nodiscard]] Column boxed(const std::function<Value(size_t row)>& value) const {
    Column out;
    for (size_t row = 0; row < size; ++row) out.push_back(is_null(row) ? Value() : value(row));
    return out;
  }

  [[nodiscard]] Column numbers() const {
    switch (format.size() == 1 ? format[0] : 0) {
      case 'b': return Column::of(Type::Bool, bits(1), size, nulls);
      case 'c': return widened<int32_t, int8_t>(Type::Int);
      case 'C': return widened<int32_t, uint8_t>(Type::Int);
      case 's': return widened<int32_t, int16_t>(Type::Int);
      case 'S': return widened<int32_t, uint16_t>(Type::Int);
      case 'i': return same<int32_t>(Type::Int);
      case 'I': return widened<int64_t, uint32_t>(Type::Long);
      case 'l': return same<int64_t>(Type::Long);
      case 'e': return boxed([&](size_t row) { return Value(half_float(values<uint16_t>()[row])); });
      case 'f': return widened<double, float>(Type::Double);
      case 'g': return same<double>(Type::Double);
      case 'L': {
        Column longs = same<int64_t>(Type::Long);
        const Mask present = nulls ? longs.find_true() : Mask();
        if (kernels::bounds_of(longs.data<int64_t>(), size, present.data()).min >= 0) return longs;
        return boxed([&](size_t row) { return Value(Decimal::from_wide(values<uint64_t>()[row])); });
      }
      default: fail_unknown();
    }
  }

  // Nothing unless every decimal of so many words fits a long.
  [[nodiscard]] std::optional<Column> unscaled(size_t words) const {
    const auto* from = static_cast<const char*>(array.buffers[1]) + first * words * sizeof(int64_t);
    Array<int64_t> out(size);
    bool fits = true;
    for (size_t row = 0; row < size; ++row, from += words * sizeof(int64_t)) {
      int64_t low = 0;
      std::memcpy(&low, from, sizeof low);
      bool is_short = low != INT64_MIN;
      for (size_t word = 1; word < words; ++word) {
        int64_t higher = 0;
        std::memcpy(&higher, from + word * sizeof higher, sizeof higher);
        is_short &= higher == low >> 63;
      }
      out[row] = is_short ? low : 0;
      fits &= is_short || is_null(row);
    }
    return fits ? std::optional(Column::of(Type::Long, std::move(out), size, nulls)) : std::nullopt;
  }

  // The format is d:digits,places or d:digits,places,bits.
  [[nodiscard]] Column decimals() const {
    const std::string_view rest = format.substr(format.find(',') + 1);
    const size_t comma = rest.find(',');
    const size_t bytes = comma == std::string_view::npos ? 16 : number_in(rest.substr(comma + 1)) / 8;
    return decimals(bytes, number_in(rest));
  }
  [[nodiscard]] Column decimals(size_t bytes, int places) const {
    if (bytes < 4 || bytes > 32 || !std::has_single_bit(bytes) ||
        std::abs(int64_t{places}) > Decimal::kMostDigits)
      fail_unknown();
    if (places >= 0 && places <= Decimal::Short::kMostPlaces) {
      if (bytes == 4) return Column::scaled(widened<int64_t, int32_t>(Type::Long), places);
      if (const std::optional<Column> longs = unscaled(bytes / 8)) return Column::scaled(*longs, places);
    }
    const char* digits = static_cast<const char*>(array.buffers[1]) + first * bytes;
    return boxed([&](size_t row) { return Value(wide_decimal(digits + row * bytes, bytes, places)); });
  }

  // Times and timestamps, in milliseconds.
  template <class T, int64_t kPerMilli, int64_t kMillisEach = 1>
  [[nodiscard]] Column in_millis(Type as, int64_t least, int64_t end) const {
    Array<int64_t> millis(size);
    bool is_cut = false;
    bool fits = true;
    for (size_t row = 0; row < size; ++row) {
      const int64_t ticks = is_null(row) ? 0 : values<T>()[row];
      int64_t moment = 0;
      fits &= !__builtin_mul_overflow(floor_divide(ticks, kPerMilli), kMillisEach, &moment);
      fits &= moment >= least && moment < end;
      is_cut |= ticks % kPerMilli != 0;
      millis[row] = moment;
    }
    if (!fits) fail("column {} holds a date or time that is out of range", name);
    warnings_.note({.is_moved = as == Type::DateTime && has_local_zone(), .is_cut = is_cut});
    if (as == Type::DateTime) return Column::of(as, std::move(millis), size, nulls);
    Array<int32_t> narrow(size);
    const auto in_units = [&](int64_t n) {
      return static_cast<int32_t>(as == Type::Date ? floor_divide(n, kMillisPerDay) : n);
    };
    std::transform(millis.data(), millis.data() + size, narrow.data(), in_units);
    return Column::of(as, std::move(narrow), size, nulls);
  }

  // A timestamp's format is ts, its unit, a colon and any zone. With a zone, its ticks count in UTC.
  [[nodiscard]] bool has_local_zone() const {
    const std::string_view zone = format.substr(std::min<size_t>(4, format.size()));
    return !zone.empty() && zone != "UTC" && zone != "Etc/UTC" && zone != "+00:00";
  }

  [[nodiscard]] Column moments() const {
    constexpr int64_t kLeast = Date::kFirst * kMillisPerDay;
    constexpr int64_t kEnd = (Date::kLast + 1) * kMillisPerDay;
    const std::string_view unit = format.substr(1, 2);
    if (unit == "dD") {
      Column dates = same<int32_t>(Type::Date);
      const kernels::Bounds days = kernels::bounds_of(dates.data<int32_t>(), size);
      if (days.min >= Date::kFirst && days.max <= Date::kLast) return dates;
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

  struct Members {
    size_t start;
    Vector<uint32_t> offsets;  // From `start`.
  };
  template <class T>
  [[nodiscard]] Members offsets() const {
    const T* given = values<T>();
    if (static_cast<uint64_t>(given[size] - given[0]) > INT32_MAX) fail("column {} is too wide", name);
    Members members{static_cast<size_t>(given[0]), Vector<uint32_t>(size + 1)};
    for (size_t row = 0; row <= size; ++row)
      members.offsets[row] = static_cast<uint32_t>(given[row] - given[0]);
    return members;
  }
  [[nodiscard]] Members strides(size_t stride) const {
    if (size * stride > INT32_MAX) fail("column {} is too wide", name);
    Members members{first * stride, Vector<uint32_t>(size + 1)};
    for (size_t row = 0; row <= size; ++row) members.offsets[row] = static_cast<uint32_t>(row * stride);
    return members;
  }

  [[nodiscard]] Column fixed_blobs(size_t width) const {
    const char* bytes = static_cast<const char*>(array.buffers[1]) + first * width;
    return boxed([&](size_t row) { return blob_of({bytes + row * width, width}); });
  }

  // Each is below `count`, even under a null.
  [[nodiscard]] Array<uint32_t> codes_below(size_t count) const {
    const Column indexes = numbers();
    const Mask present = nulls ? indexes.find_true() : Mask();
    if (!is_integer(indexes.type())) fail("column {} has a code that its dictionary lacks", name);
    return with_integer_element(indexes.type(), [&]<class T>() {
      const kernels::Bounds bounds = kernels::bounds_of(indexes.data<T>(), size, present.data());
      if (bounds.min < 0 || bounds.max >= static_cast<int64_t>(std::min(count, kMostRowsInMemory)))
        fail("column {} has a code that its dictionary lacks", name);
      if (sizeof(T) == sizeof(uint32_t) && !nulls) return indexes.array<uint32_t>();
      Array<uint32_t> codes(size);
      kernels::vectorized([from = indexes.data<T>(), keep = present.data(), to = codes.data(), rows = size] {
        for (size_t row = 0; row < rows; ++row)
          to[row] = static_cast<uint32_t>(from[row]) * (keep != nullptr ? keep[row] : 1);
      });
      return codes;
    });
  }

  [[nodiscard]] Column decoded() const {
    const auto count = static_cast<size_t>(array.dictionary->length);
    if (count == 0) return Column::constant({}, size);
    Array<uint32_t> codes = codes_below(count);
    const ArrowRows all(*type.dictionary, *array.dictionary, 0, count, name, lender);
    // Each piece of an array comes with the whole dictionary, which may dwarf it.
    if (is_arrow_text(all.format) && count > 2 * size) return arrow_text(all, {codes.data(), size}, nulls);
    const Column entries = Conversion(all, warnings_).column();
    if (entries.type() != Type::String || !entries.is_flat() || entries.nulls())
      return entries.gather(codes.data(), size, nulls);
    // Arrow lets an entry stand twice, and a Dictionary does not.
    KeyIndex distinct(1);
    const Array<uint32_t> ids(count);
    distinct.insert({&entries, 1}, nullptr, ids.data());
    if (distinct.size() == count)
      return Column::coded(std::move(codes), size, nulls, make<Dictionary>(entries));
    return Column::coded(Column::of(Type::Int, ids, count).gather(codes.data(), size).array<uint32_t>(), size,
                         nulls, make<Dictionary>(distinct.keys()[0]));
  }

  // The first child has the row at which each run ends, and the second its value.
  [[nodiscard]] Column runs() const {
    const auto count = static_cast<size_t>(array.children[0]->length);
    const auto end_of = [&](size_t run) { return static_cast<size_t>(child(0, run, 1).get(0).as_integer()); };
    const auto run_of = [&](size_t row) {
      size_t low = 0;
      for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (end_of(middle) > row) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    };
    const size_t first_run = run_of(first);
    const size_t used = run_of(first + size - 1) + 1 - first_run;
    const Column ends = child(0, first_run, used).widened(Type::Long);
    const Array<uint32_t> picked(size);
    for (size_t row = 0, run = 0; row < size; ++row) {
      while (run + 1 < used && static_cast<size_t>(ends.data<int64_t>()[run]) <= first + row) ++run;
      picked[row] = static_cast<uint32_t>(run);
    }
    return child(1, first_run, used).gather(picked.data(), size);
  }

  [[nodiscard]] Column lists(Members members) const {
    Column all = child(0, members.start, members.offsets.back());
    return Column::lists(make<Lists>(std::move(members.offsets), std::move(all))).with_nulls(nulls);
  }

  [[nodiscard]] Column records() const {
    std::vector<std::string> names;
    for (int64_t i = 0; i < type.n_children; ++i) names.emplace_back(name_of(*type.children[i]));
    const Ref<Store> store = make<Store>(make<Schema>(distinct_names(names)), size, Store::Life::Passing);
    for (size_t i = 0; i < names.size(); ++i) store->column(i) = child(i, first, size);
    return Column::records(store, 0, size).with_nulls(nulls);
  }

  const TimestampWarnings& warnings_;
};

}  // namespace

Column from_arrow(const ArrowSchema& type, const ArrowArray& array, const TimestampWarnings& warnings,
                  const Ref<Buffer>& lender) {
  return from_arrow(type, array, 0, static_cast<size_t>(array.length), warnings, lender);
}

Column from_arrow(const ArrowSchema& type, const ArrowArray& array, size_t first, size_t size,
                  const TimestampWarnings& warnings, const Ref<Buffer>& lender) {
  if (size > kMostRowsInMemory) fail("a sequence may have {} members at most", kMostRowsInMemory);
  return Conversion({type, array, first, size, name_of(type), lender}, warnings).column();
}

}  // namespace spl
