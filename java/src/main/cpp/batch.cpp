#include "batch.h"

#include <array>

#include "connectors/arrow/arrow_abi.h"

namespace spl::jni {
namespace {

constexpr int32_t kMostTextBytes = 16 << 20;  // Longer columns go value by value, to spare the Java heap.

struct Layout {
  std::string_view format;
  spl_type type;
  size_t width;
};

constexpr auto kLayouts = std::to_array<Layout>({{"n", SPL_NULL, 0},
                                                 {"b", SPL_BOOL, 0},
                                                 {"i", SPL_INT, 4},
                                                 {"l", SPL_LONG, 8},
                                                 {"g", SPL_DOUBLE, 8},
                                                 {"d:", SPL_DECIMAL, 16},
                                                 {"tdD", SPL_DATE, 4},
                                                 {"ttm", SPL_TIME, 4},
                                                 {"tsm:", SPL_DATETIME, 8},
                                                 {"u", SPL_TEXT, 4},
                                                 {"z", SPL_BLOB, 4}});

// Records and sequences may be large, or refer to themselves, so they wait until they are asked for.
bool starts_with_container(const spl_value* members) {
  for (size_t row = 0; row < spl_value_length(members); ++row) {
    const Value member = value_from(spl_value_member, members, row);
    if (spl_value_type(member.get()) != SPL_NULL) return spl_value_type(member.get()) >= SPL_SEQUENCE;
  }
  return false;
}

// Null if Java cannot read the members as one array.
const Layout* export_column(const spl_value* members, ArrowData& arrow) {
  if (starts_with_container(members)) return nullptr;
  const Owned<spl_error> unfit(spl_value_to_arrow(members, &arrow.type, &arrow.array));
  if (unfit || arrow.type.dictionary != nullptr || arrow.array.offset != 0) return nullptr;
  for (const Layout& layout : kLayouts) {
    if (!std::string_view(arrow.type.format).starts_with(layout.format)) continue;
    const bool is_long =
        layout.type >= SPL_TEXT &&
        static_cast<const int32_t*>(arrow.array.buffers[1])[arrow.array.length] > kMostTextBytes;
    return is_long ? nullptr : &layout;
  }
  return nullptr;
}

void write_bits(const void* bits, size_t count, bool negated, Writer& out) {
  std::vector<uint8_t> bytes(count);
  for (size_t i = 0; i < count; ++i)
    bytes[i] = ((static_cast<const uint8_t*>(bits)[i / 8] >> (i % 8)) & 1) ^ (negated ? 1 : 0);
  out.raw(bytes.data(), count);
}

void write_column(Value members, Writer& out) {
  ArrowData arrow;
  const Layout* layout = export_column(members.get(), arrow);
  out.number<uint8_t>(layout == nullptr ? SPL_SEQUENCE : layout->type);
  if (layout == nullptr) return out.handle(std::move(members));
  if (layout->type == SPL_NULL) return;

  const auto rows = static_cast<size_t>(arrow.array.length);
  const void* const* buffers = arrow.array.buffers;
  const bool has_nulls = arrow.array.null_count != 0 && buffers[0] != nullptr;
  out.number(has_nulls);
  if (has_nulls) write_bits(buffers[0], rows, true, out);
  if (layout->type == SPL_BOOL) return write_bits(buffers[1], rows, false, out);
  if (layout->type == SPL_DECIMAL) out.number<int32_t>(std::stoi(std::strchr(arrow.type.format, ',') + 1));
  if (layout->type < SPL_TEXT) return out.raw(buffers[1], rows * layout->width);
  out.raw(buffers[1], (rows + 1) * layout->width);
  out.raw(buffers[2], static_cast<const int32_t*>(buffers[1])[rows]);
}

}  // namespace

void write_batch(Value rows, Writer& out) {
  const size_t fields = spl_value_field_count(rows.get());
  out.count(spl_value_length(rows.get()));
  out.count(fields);
  for (size_t i = 0; i < fields; ++i) out.sized(spl_value_field_name(rows.get(), i));
  for (size_t i = 0; i < fields; ++i) write_column(value_from(spl_value_field, rows.get(), i), out);
  if (fields == 0) write_column(std::move(rows), out);
}

}  // namespace spl::jni
