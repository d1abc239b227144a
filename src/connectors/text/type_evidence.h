// Infers the one type of a column from the kinds of value that its items spell.
#pragma once

#include "connectors/text/items.h"
#include "data/value.h"

namespace spl {

// The value of an item whose type is not declared. Unlike in a constant cell, 007, 0x1F and 7L are text.
Value inferred_value(Item item);

// The order in which items are added makes no difference.
class TypeEvidence {
 public:
  void add(const Value& value);
  void add(ItemColumn items, size_t rows);
  // Passes over items of another kind than the first, where those are faults that must not make it text.
  void add_agreeing(ItemColumn items, size_t rows);
  void merge(TypeEvidence other) { kinds_ |= other.kinds_; }

  // Null if no item had a value; Mixed for sequences and records.
  [[nodiscard]] Type type() const;
  // Whether a `""` or `" "` was seen: null beside numbers or dates, and otherwise text.
  [[nodiscard]] bool saw_empty_text() const;

 private:
  uint32_t kinds_ = 0;
};

}  // namespace spl
