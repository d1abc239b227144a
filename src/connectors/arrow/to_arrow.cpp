// ArrowLayout and to_arrow(), of arrow_columns.h.
#include <algorithm>
#include <cmath>
#include <set>

#include "connectors/arrow/arrow_columns.h"
#include "data/blob.h"
#include "data/sequence.h"
#include "data/value_text.h"
#include "kernels/bitmaps.h"
#include "kernels/masks.h"

namespace spl {
namespace {

constexpr int kMostDigits = 38;
constexpr int kDeepest = 32;

[[noreturn]] void fail_unfit(const ArrowLayout& layout, const std::string& what) {
  throw Error(fmt::format("field {} holds {}, which a column of one type cannot", layout.name, what),
              "Convert its values to one type. A btx file takes any values.");
}

// Null where the value is, or lacks the field.
Column field_in(const Column& records, const std::string& name) {
  const Symbol symbol(name);
  if (records.holds_records()) {
    const std::optional<size_t> field = records.store().schema().find(symbol);
    return field ? field_of(records, *field) : Column::constant({}, records.size());
  }
  Column values;
  for (size_t row = 0; row < records.size(); ++row) {
    const Value record = records.get(row);
    const auto field = record.is_null() ? std::nullopt : record.as_record().store->schema().find(symbol);
    values.push_back(field ? field_of(record.as_record(), *field) : Value());
  }
  return values;
}

Ref<Lists> lists_in(const Column& sequences) {
  if (sequences.holds_lists()) return packed_lists(sequences);
  Vector<uint32_t> offsets = {0};
  Column members;
  for (size_t row = 0; row < sequences.size(); ++row) {
    if (const Value list = sequences.get(row); !list.is_null()) members.append(list.as_sequence().members());
    offsets.push_back(static_cast<uint32_t>(members.size()));
  }
  return make<Lists>(std::move(offsets), std::move(members));
}

// A double counts as the digits that it prints.
Decimal decimal_of(const Value& number) {
  return number.is(Type::Double) ? Decimal::parse(to_text(number)).value_or(number.to_decimal())
                                 : number.to_decimal();
}

std::optional<Decimal::Short> short_of(const Value& number) {
  if (is_integer(number.type())) return Decimal::Short{number.as_integer(), 0};
  return decimal_of(number).to_short();
}

int places_of(const Value& number) {
  if (const std::optional<Decimal::Short> digits = short_of(number)) return digits->places;
  const std::string text = decimal_of(number).to_string();
  const size_t point = text.find('.');
  return point == std::string::npos ? 0 : static_cast<int>(text.size() - point - 1);
}

void admit_type(ArrowLayout& layout, Type type) {
  const bool is_akin =
      (is_number(layout.type) && is_number(type)) || (is_dated(layout.type) && is_dated(type));
  if (layout.type != type && layout.type != Type::Null && type != Type::Null && !is_akin)
    fail_unfit(layout, fmt::format("both {} and {}", describe(layout.type), describe(type)));
  layout.type = std::max(layout.type, type);
}

void admit_names(ArrowLayout& layout, const Schema& schema) {
  for (const Symbol name : schema.names()) {
    if (std::ranges::count(layout.children, name.text(), &ArrowLayout::name) == 0)
      layout.children.push_back({name.text()});
  }
}

// Each record once, and no nulls. Tables that refer to each other would otherwise multiply at every level.
Column distinct_records(const Column& records) {
  Vector<uint32_t> kept;
  if (records.holds_records() && records.form() == Column::Form::Range && !records.nulls()) return records;
  if (records.holds_records() && records.store().size() / 64 <= records.size()) {
    std::vector<bool> seen(records.store().size());
    for (uint32_t row = 0; row < records.size(); ++row) {
      const Value record = records.get(row);
      if (record.is_null() || seen[record.as_record().row]) continue;
      seen[record.as_record().row] = true;
      kept.push_back(row);
    }
  } else {
    std::set<std::pair<const Store*, size_t>> seen;
    for (uint32_t row = 0; row < records.size(); ++row) {
      const Value record = records.get(row);
      if (!record.is_null() && seen.emplace(record.as_record().store, record.as_record().row).second)
        kept.push_back(row);
    }
  }
  return records.gather(kept.data(), kept.size());
}

void admit_values(ArrowLayout& layout, const Column& values, int depth) {
  if (depth > kDeepest) fail_unfit(layout, "records that refer to themselves, or nest too deeply");
  if (values.size() == 0) return;
  if (values.is_scaled()) {
    layout.places = std::max(layout.places, values.places());
    return admit_type(layout, Type::Decimal);
  }
  const bool is_typed = values.type() != Type::Mixed && !values.is_constant();
  if (is_typed) admit_type(layout, values.type());
  if (values.holds_records()) admit_names(layout, values.store().schema());
  for (size_t row = 0; !is_typed && row < (values.is_constant() ? 1 : values.size()); ++row) {
    const Value value = values.get(row);
    if (value.is(Type::Object) && value.as_object<Blob>() == nullptr) fail_unfit(layout, describe(value));
    admit_type(layout, value.type());
    if (value.is(Type::Record)) admit_names(layout, value.as_record().store->schema());
  }
  for (size_t row = 0; layout.type == Type::Decimal && !is_integer(values.type()) && row < values.size();
       ++row) {
    if (const Value value = values.get(row); !value.is_null())
      layout.places = std::max(layout.places, places_of(value));
  }
  if (layout.places > kMostDigits) fail_unfit(layout, "a number with over 38 places");
  if (layout.type == Type::Sequence) {
    layout.children.resize(1, {layout.name});
    admit_values(layout.children[0], lists_in(values)->members(), depth + 1);
  } else if (layout.type == Type::Record && values.type() != Type::Null) {
    const Column records = depth > 0 ? distinct_records(values) : values;
    for (ArrowLayout& child : layout.children) admit_values(child, field_in(records, child.name), depth + 1);
  }
}

std::string format_of(const ArrowLayout& layout) {
  switch (layout.type) {
    case Type::Bool: return "b";
    case Type::Int: return "i";
    case Type::Long: return "l";
    case Type::Double: return "g";
    case Type::Decimal: return fmt::format("d:{},{}", kMostDigits, layout.places);
    case Type::Date: return "tdD";
    case Type::Time: return "ttm";
    case Type::DateTime: return "tsm:";
    case Type::String: return "u";
    case Type::Object: return "z";
    case Type::Record: return "+s";
    case Type::Sequence: return "+l";
    default: return "n";
  }
}

// What an ArrowSchema or ArrowArray points to.
template <class Node>
struct Owned {
  explicit Owned(size_t count) : children(count) {
    for (Node& child : children) pointers.push_back(&child);
  }
  static void release(Node* node) {
    const std::unique_ptr<Owned> owned(static_cast<Owned*>(node->private_data));
    for (Node& child : owned->children) {
      if (child.release != nullptr) child.release(&child);
    }
    if (owned->dictionary.release != nullptr) owned->dictionary.release(&owned->dictionary);
    node->release = nullptr;
  }
  static Owned& attach(Node& node, size_t count) {
    auto* owned = new Owned(count);
    node = {.n_children = static_cast<int64_t>(count),
            .children = owned->pointers.data(),
            .release = release,
            .private_data = owned};
    return *owned;
  }
  template <class T>
  void add(const Array<T>& buffer) {
    kept.emplace_back(buffer.buffer());
    buffers.push_back(buffer.data());
  }

  std::vector<Node> children;
  std::vector<Node*> pointers;
  Node dictionary{};
  std::string format;
  std::string name;
  std::vector<Ref<Buffer>> kept;
  std::vector<const void*> buffers;
};

Array<uint64_t> packed_bits(const Mask& mask, size_t size, bool negated) {
  const size_t words = kernels::bitmap_words(size);
  Array<uint64_t> bits(words);
  kernels::bits_of_mask(mask.data(), size, bits.data());
  for (size_t word = 0; negated && word < words; ++word) bits[word] = ~bits[word];
  return bits;
}

template <class T>
Array<T> converted(const Column& values, const std::function<T(const Value&)>& convert) {
  Array<T> out(values.size(), T{});
  for (size_t row = 0; row < values.size(); ++row) {
    if (const Value value = values.get(row); !value.is_null()) out[row] = convert(value);
  }
  return out;
}

// What adds so many places to a long. Nothing if the product might pass 38 digits.
std::optional<__int128> factor_for(int more_places) {
  constexpr int kDigitsOfLong = 19;
  if (more_places > kMostDigits - kDigitsOfLong) return std::nullopt;
  __int128 factor = 1;
  while (more_places-- > 0) factor *= 10;
  return factor;
}

__int128 scaled(const ArrowLayout& layout, const Value& number) {
  const std::optional<Decimal::Short> brief = short_of(number);
  const int places = brief ? brief->places : places_of(number);
  // Floats that were admitted before the first decimal had no say in the places.
  if (places > layout.places) fail_unfit(layout, "both decimals and floats");
  if (const std::optional<__int128> factor = factor_for(layout.places - places); brief && factor)
    return brief->unscaled * *factor;
  const std::string text = decimal_of(number).to_string();
  __int128 result = 0;
  int digits = 0;
  for (const char c : text + std::string(layout.places - places, '0')) {
    if (c < '0') continue;
    if ((result != 0 || c != '0') && ++digits > kMostDigits)
      fail_unfit(layout, "a number with over 38 digits");
    result = result * 10 + (c - '0');
  }
  return text[0] == '-' ? -result : result;
}

Array<__int128> decimals_of(const ArrowLayout& layout, const Column& values) {
  const std::optional<__int128> factor = factor_for(layout.places - values.places());
  if (!values.is_scaled() || !factor)
    return converted<__int128>(values, [&](const Value& value) { return scaled(layout, value); });
  Array<__int128> out(values.size());
  std::transform(values.data<int64_t>(), values.data<int64_t>() + values.size(), out.data(),
                 [times = *factor](int64_t unscaled) { return unscaled * times; });
  return out;
}

double exact_double(const ArrowLayout& layout, const Value& number) {
  constexpr double kLargestExact = 0x1p53;
  if (!number.is(Type::Double) && std::abs(number.to_double()) >= kLargestExact)
    fail_unfit(layout, fmt::format("both fractions and {}", describe(number)));
  return number.to_double();
}

// `text(row)` gives bytes after which Buffer::kPadding more can be read, if `is_padded`.
template <class Text>
void add_bytes(const ArrowLayout& layout, size_t size, const uint8_t* nulls, bool is_padded, Text text,
               Owned<ArrowArray>& owned) {
  const Array<uint32_t> offsets(size + 1);
  uint32_t* const starts = offsets.data();
  size_t total = 0;
  for (size_t row = 0; row < size; ++row) {
    starts[row] = static_cast<uint32_t>(total);
    if (nulls == nullptr || nulls[row] == 0) total += text(row).size();
  }
  if (total > INT32_MAX) fail_unfit(layout, "over 2 GB in one batch of rows");
  starts[size] = static_cast<uint32_t>(total);
  const Array<char> bytes(total);
  char* const out = bytes.data();
  for (size_t row = 0; row < size; ++row) {
    constexpr size_t kAtOnce = 32;  // A copy of a fixed size needs no call.
    const size_t length = starts[row + 1] - starts[row];
    if (length == 0) continue;
    if (is_padded && length <= kAtOnce) {
      std::memcpy(out + starts[row], text(row).data(), kAtOnce);
    } else {
      std::memcpy(out + starts[row], text(row).data(), length);
    }
  }
  owned.add(offsets);
  owned.add(bytes);
}

void add_strings(const ArrowLayout& layout, const Column& values, const Mask& nulls,
                 Owned<ArrowArray>& owned) {
  const auto add = [&](bool is_padded, auto text) {
    add_bytes(layout, values.size(), nulls.data(), is_padded, text, owned);
  };
  if (values.form() == Column::Form::Coded) {
    return add(true, [entries = values.dictionary().values.data<TextView>(),
                      codes = values.data<uint32_t>()](size_t row) { return entries[codes[row]].view(); });
  }
  const Column flat = values.flattened();
  if (flat.type() == Type::String)
    return add(true, [views = flat.data<TextView>()](size_t row) { return views[row].view(); });
  add(false, [boxed = flat.data<Value>()](size_t row) -> std::string_view {
    return boxed[row].is(Type::String) ? boxed[row].as_text() : boxed[row].as_object<Blob>()->bytes();
  });
}

void add_numbers(const ArrowLayout& layout, const Column& values, Owned<ArrowArray>& owned) {
  if (layout.type == Type::Bool) return owned.add(packed_bits(values.find_true(), values.size(), false));
  if (layout.type == Type::Decimal) return owned.add(decimals_of(layout, values));
  if (values.type() == Type::Int)
    return owned.add(values.widened(layout.type).flattened().array<std::byte>());
  if (values.type() == layout.type) return owned.add(values.flattened().array<std::byte>());
  if (layout.type == Type::Double)
    return owned.add(
        converted<double>(values, [&](const Value& value) { return exact_double(layout, value); }));
  if (element_size(layout.type) == sizeof(int32_t))
    return owned.add(converted<int32_t>(
        values, [](const Value& value) { return static_cast<int32_t>(value.as_integer()); }));
  owned.add(converted<int64_t>(values, [](const Value& value) {
    return is_dated(value.type()) ? value.to_datetime().millis : value.as_integer();
  }));
}

}  // namespace

void ArrowLayout::admit(const Column& values) { admit_values(*this, values, 0); }

void to_arrow(const ArrowLayout& layout, const Column& values, ArrowSchema& type, ArrowArray& array,
              ArrowText text) {
  constexpr int64_t kNullable = 2;
  const bool keeps_codes = text == ArrowText::MayBeCoded && values.form() == Column::Form::Coded &&
                           values.dictionary().values.size() <= values.size() / 8;
  Owned<ArrowSchema>& types = Owned<ArrowSchema>::attach(type, layout.children.size());
  types.format = keeps_codes ? "i" : format_of(layout);
  types.name = layout.name;
  type.format = types.format.c_str();
  type.name = types.name.c_str();
  type.flags = kNullable;

  Owned<ArrowArray>& owned = Owned<ArrowArray>::attach(array, layout.children.size());
  array.length = array.null_count = static_cast<int64_t>(values.size());
  if (layout.type == Type::Null) return;
  const Mask nulls = values.find_nulls();
  array.null_count = nulls ? static_cast<int64_t>(kernels::count_set(nulls.data(), values.size())) : 0;
  owned.add(array.null_count > 0 ? packed_bits(nulls, values.size(), true) : Array<uint64_t>());
  if (keeps_codes) {
    owned.add(values.array<uint32_t>());
    to_arrow(layout, values.dictionary().values, types.dictionary, owned.dictionary);
    type.dictionary = &types.dictionary;
    array.dictionary = &owned.dictionary;
  } else if (layout.type == Type::Record) {
    for (size_t i = 0; i < layout.children.size(); ++i) {
      to_arrow(layout.children[i], field_in(values, layout.children[i].name), types.children[i],
               owned.children[i], text);
    }
  } else if (layout.type == Type::Sequence) {
    const Ref<Lists> lists = lists_in(values);
    const Array<uint32_t> offsets(values.size() + 1);
    std::ranges::copy(lists->offsets(), offsets.data());
    owned.add(offsets);
    to_arrow(layout.children[0], lists->members(), types.children[0], owned.children[0]);
  } else if (layout.type == Type::String || layout.type == Type::Object) {
    add_strings(layout, values, nulls, owned);
  } else {
    add_numbers(layout, values, owned);
  }
  array.n_buffers = static_cast<int64_t>(owned.buffers.size());
  array.buffers = owned.buffers.data();
}

}  // namespace spl
