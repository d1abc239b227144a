// Columns from Arrow arrays, and Arrow arrays from columns.
#pragma once

#include "connectors/arrow/arrow_abi.h"
#include "connectors/timestamps.h"
#include "data/store.h"

namespace spl {

// A copy. Structs become records of passing stores, and a map becomes a sequence of records.
Column from_arrow(const ArrowSchema& type, const ArrowArray& array, const TimestampWarnings& warnings);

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

// Requires: the layout has admitted the values. The array shares their buffers, and any thread may release
// it.
void to_arrow(const ArrowLayout& layout, const Column& values, ArrowSchema& type, ArrowArray& array);

}  // namespace spl
