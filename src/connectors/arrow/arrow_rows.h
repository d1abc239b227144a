// A run of rows of one Arrow array, and how its buffers are read or borrowed.
#pragma once

#include "connectors/arrow/arrow_abi.h"
#include "data/column.h"

namespace spl {

struct ArrowRows {
  // `begin` counts from the array's own offset. `column` is the name for errors.
  ArrowRows(const ArrowSchema& of_type, const ArrowArray& of_array, size_t begin, size_t count,
            std::string_view column, const Ref<Buffer>& lent_by);

  // Of buffer 1, from the first row on.
  template <class T>
  [[nodiscard]] const T* values() const {
    return static_cast<const T*>(array.buffers[1]) + first;
  }
  // The rows of the whole array from the first row on.
  [[nodiscard]] size_t rows_left() const { return static_cast<size_t>(array.offset + array.length) - first; }
  [[nodiscard]] bool is_null(size_t row) const { return nulls && nulls[row] != 0; }
  [[nodiscard]] Mask bits(size_t buffer) const;
  // Whether a column may point to bytes that stop at `end`, in a buffer that stops at `buffer_end`.
  [[nodiscard]] bool can_borrow(const void* end, const void* buffer_end) const;
  // The values of buffer 1: borrowed if they can be, and otherwise copied.
  template <class T>
  [[nodiscard]] Array<T> elements() const {
    const T* given = values<T>();
    if (reinterpret_cast<uintptr_t>(given) % alignof(T) == 0 && can_borrow(given + size, given + rows_left()))
      return {lender, const_cast<T*>(given)};
    Array<T> copy(size);
    std::memcpy(copy.data(), given, size * sizeof(T));
    return copy;
  }

  const ArrowSchema& type;
  const ArrowArray& array;
  std::string_view format;
  std::string_view name;
  size_t first;  // In the buffers.
  size_t size;
  const Ref<Buffer>& lender;
  Mask nulls;  // Absent if there are none.
};

// Whether the format is that of text, in any layout.
bool is_arrow_text(std::string_view format);
// Requires: text or blobs of varying length.
std::string_view arrow_bytes(const ArrowRows& rows, size_t row);
// Requires: is_arrow_text(). Text that is not UTF-8 is an error.
Column arrow_text(const ArrowRows& rows);
// The same for the rows with these numbers, null where `missing` is set.
Column arrow_text(const ArrowRows& rows, std::span<const uint32_t> picked, const Mask& missing);

}  // namespace spl
