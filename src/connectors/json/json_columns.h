// The values of one field of JSON objects, as a column.
#pragma once

#include "connectors/timestamps.h"
#include "data/column.h"

namespace spl {

// Each is the text of a value that was checked, or empty where an object lacks the field.
using JsonTexts = std::span<const std::string_view>;

// The kinds of value that a field has. The order in which they are added makes no difference.
class JsonKinds {
 public:
  void add(JsonTexts texts);
  void merge(JsonKinds other) { kinds_ |= other.kinds_; }
  // Text is Date or DateTime if all of it is in ISO 8601. Integers are Int, however long.
  [[nodiscard]] Type type() const;
  [[nodiscard]] bool has_numbers_and_text() const;

 private:
  uint32_t kinds_ = 0;
};

// `type` is what other rows suggest. Values of another type stay as they are, but text that is no date in a
// field of dates is a JsonFault, and so is a date in a field of nulls. Long text is not copied: the column
// keeps `buffer`.
Column json_column(JsonTexts texts, Type type, Buffer& buffer, const TimestampWarnings& warnings);

}  // namespace spl
