#include "connectors/arrow/arrow_rows.h"

#include "connectors/text/charset.h"
#include "kernels/bitmaps.h"
#include "kernels/masks.h"

namespace spl {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool kMayBorrow = false;  // The sanitizer knows where the lender's blocks really end.
#else
constexpr bool kMayBorrow = true;
#endif

// One row of the layout that has views.
struct ArrowView {
  uint32_t size, prefix, buffer, offset;
};

const char* data_buffer(const ArrowRows& rows, size_t index = 0) {
  return static_cast<const char*>(rows.array.buffers[2 + index]);
}

template <class Offset>
std::string_view between_offsets(const ArrowRows& rows, size_t row) {
  const Offset* offsets = rows.values<Offset>();
  return {data_buffer(rows) + offsets[row], static_cast<size_t>(offsets[row + 1] - offsets[row])};
}

std::string_view viewed(const ArrowRows& rows, const ArrowView& view) {
  return {view.size <= TextView::kLongestInline ? reinterpret_cast<const char*>(&view) + sizeof view.size
                                                : data_buffer(rows, view.buffer) + view.offset,
          view.size};
}

// For short text this costs far less than a call of a vector loop.
bool is_ascii(const TextView& view) {
  uint64_t seen = view.word(0) >> 32;
  if (view.is_inline()) {
    seen |= view.word(1);
  } else {
    const std::string_view text = view.view();
    for (size_t at = 4; at < text.size(); at += sizeof seen) {
      uint64_t word = 0;
      std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof word), sizeof word);
      seen |= word;
    }
  }
  return (seen & 0x8080'8080'8080'8080) == 0;
}

void require_utf8(const ArrowRows& rows, const TextView& view) {
  if (!is_ascii(view) && valid_utf8_length(view.view()) < view.size)
    fail("column {} holds text that is not UTF-8", rows.name);
}

template <class Offset>
Column text_between_offsets(const ArrowRows& rows) {
  const Offset* offsets = rows.values<Offset>();
  const auto total = static_cast<size_t>(offsets[rows.size] - offsets[0]);
  if (total == 0) return Column::text(Array(rows.size, TextView{}), rows.size, rows.nulls, nullptr);
  const char* bytes = data_buffer(rows) + offsets[0];
  Ref<Buffer> owner = rows.lender;
  if (!rows.can_borrow(bytes + total, data_buffer(rows) + offsets[rows.rows_left()])) {
    owner = Buffer::create(total);
    bytes = static_cast<const char*>(std::memcpy(owner->begin(), bytes, total));
  }
  Array<TextView> views(rows.size);
  TextView* const out = views.data();
  size_t longest = 0;
  for (size_t row = 0, count = rows.size; row < count; ++row) {
    const auto length = static_cast<size_t>(offsets[row + 1] - offsets[row]);
    out[row] = TextView::of({bytes + (offsets[row] - offsets[0]), length});
    longest = std::max(longest, length);
  }
  if (longest > TextHeap::kLongestText) fail("column {} holds a text of over 2 GB", rows.name);
  // Any bytes may lie under a null.
  const bool is_valid = valid_utf8_length({bytes, total}) == total;
  for (size_t row = 0; !is_valid && row < rows.size; ++row) {
    if (rows.is_null(row)) out[row] = {};
    require_utf8(rows, out[row]);
  }
  Ref<TextHeap> heap = longest > TextView::kLongestInline ? make<TextHeap>(std::move(owner)) : nullptr;
  return Column::text(std::move(views), rows.size, rows.nulls, std::move(heap));
}

Column text_in_views(const ArrowRows& rows) {
  const auto* buffer_sizes = static_cast<const int64_t*>(rows.array.buffers[rows.array.n_buffers - 1]);
  Ref<TextHeap> heap = rows.lender ? make<TextHeap>(rows.lender) : make<TextHeap>();
  Array<TextView> views(rows.size);
  for (size_t row = 0; row < rows.size; ++row) {
    const ArrowView& view = rows.values<ArrowView>()[row];
    const std::string_view text = rows.is_null(row) ? std::string_view() : viewed(rows, view);
    const bool stays = text.size() <= TextView::kLongestInline ||
                       rows.can_borrow(text.data() + text.size(),
                                       data_buffer(rows, view.buffer) + buffer_sizes[view.buffer]);
    views[row] = stays ? TextView::of(text) : heap->add(text);
    require_utf8(rows, views[row]);
  }
  return Column::text(std::move(views), rows.size, rows.nulls, std::move(heap));
}

}  // namespace

ArrowRows::ArrowRows(const ArrowSchema& of_type, const ArrowArray& of_array, size_t begin, size_t count,
                     std::string_view column, const Ref<Buffer>& lent_by)
    : type(of_type),
      array(of_array),
      format(type.format),
      name(column),
      first(begin + static_cast<size_t>(array.offset)),
      size(count),
      lender(lent_by) {
  if (begin + size > static_cast<size_t>(array.length)) fail("its columns differ in length");
  const bool has_validity = array.n_buffers > 0 && format != "n" && !format.starts_with("+u");
  if (size == 0 || array.null_count == 0 || !has_validity || array.buffers[0] == nullptr) return;
  const Mask valid = bits(0);
  if (kernels::count_set(valid.data(), size) == size) return;
  nulls = Mask(size);
  kernels::mask_not(valid.data(), size, nulls.data());
}

Mask ArrowRows::bits(size_t buffer) const {
  // The kernel needs whole, aligned words.
  const size_t count = first % 8 + size;
  const Array<uint64_t> words(kernels::bitmap_words(count), 0);
  std::memcpy(words.data(), static_cast<const uint8_t*>(array.buffers[buffer]) + first / 8, (count + 7) / 8);
  const Mask mask(count);
  kernels::mask_of_bits(words.data(), count, mask.data());
  return mask.from(first % 8);
}

bool ArrowRows::can_borrow(const void* end, const void* buffer_end) const {
  constexpr uintptr_t kPage = 4096;
  const uintptr_t readable_end = (reinterpret_cast<uintptr_t>(buffer_end) + kPage - 1) / kPage * kPage;
  return kMayBorrow && lender && reinterpret_cast<uintptr_t>(end) + Buffer::kPadding <= readable_end;
}

bool is_arrow_text(std::string_view format) { return format == "u" || format == "U" || format == "vu"; }

std::string_view arrow_bytes(const ArrowRows& rows, size_t row) {
  switch (rows.format[0]) {
    case 'v': return viewed(rows, rows.values<ArrowView>()[row]);
    case 'U':
    case 'Z': return between_offsets<int64_t>(rows, row);
    default: return between_offsets<int32_t>(rows, row);
  }
}

Column arrow_text(const ArrowRows& rows) {
  if (rows.format == "vu") return text_in_views(rows);
  return rows.format == "U" ? text_between_offsets<int64_t>(rows) : text_between_offsets<int32_t>(rows);
}

Column arrow_text(const ArrowRows& rows, std::span<const uint32_t> picked, const Mask& missing) {
  Ref<TextHeap> heap = make<TextHeap>();
  Array<TextView> views(picked.size());
  Mask nulls = missing || rows.nulls ? Mask(picked.size()) : Mask();
  for (size_t i = 0; i < picked.size(); ++i) {
    const bool is_null = (missing && missing[i] != 0) || rows.is_null(picked[i]);
    if (nulls) nulls[i] = is_null ? 1 : 0;
    views[i] = is_null ? TextView{} : heap->add(arrow_bytes(rows, picked[i]));
    require_utf8(rows, views[i]);
  }
  return Column::text(std::move(views), picked.size(), std::move(nulls), std::move(heap));
}

}  // namespace spl
