// Columns from Arrow arrays, and Arrow arrays from columns.
#pragma once

#include "connectors/arrow/arrow_abi.h"
#include "connectors/timestamps.h"
#include "data/store.h"

namespace spl {

// Structs become records of passing stores, and a map becomes a sequence of records.
// With no `lender` the result is a copy. A lender keeps the array alive (see Buffer::lent_by), and then ints,
// longs, doubles, dates and the bytes of text are shared wherever the padding after them can be read.
Column from_arrow(const ArrowSchema& type, const ArrowArray& array, const TimestampWarnings& warnings,
                  const Ref<Buffer>& lender = nullptr);
// Rows [first, first + size) alone. Threads may convert pieces of one array side by side.
Column from_arrow(const ArrowSchema& type, const ArrowArray& array, size_t first, size_t size,
                  const TimestampWarnings& warnings, const Ref<Buffer>& lender = nullptr);

// One Arrow type that holds all the values seen so far.
struct ArrowLayout {
  // Widens it. Values of different kinds are an error that names the field.
  void admit(const Column& values);
  bool operator==(const ArrowLayout&) const = default;

  std::string name;
  Type type = Type::Null;  // Object stands for blobs.
  int places = 0;          // Of decimals.
  std::vector<ArrowLayout> children;
};

enum class ArrowText : uint8_t {
  Plain,
  // Coded text may become a dictionary array. The type then depends on the values, not only on the layout.
  MayBeCoded,
};

// Requires: the layout has admitted the values. The array shares their buffers, and any thread may release
// it.
void to_arrow(const ArrowLayout& layout, const Column& values, ArrowSchema& type, ArrowArray& array,
              ArrowText text = ArrowText::Plain);

}  // namespace spl
