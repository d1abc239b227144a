// Values as the page shows them: a line for each, or a page of rows.
#pragma once

#include "data/value.h"
#include "studio/json.h"
#include "studio/secrets.h"

namespace spl::studio {

class ValueView {
 public:
  explicit ValueView(const Secrets& secrets) : secrets_(secrets) {}

  // Its type, a short text, and the names of its fields.
  [[nodiscard]] Json outline(const Value& value) const;
  // The rows that `request` asks for: `count` of them from `first` on, `step` apart.
  [[nodiscard]] Json page(const Value& value, const Json& request) const;

 private:
  [[nodiscard]] Json cell(const Value& value) const;

  const Secrets& secrets_;
};

// A cursor's next rows, which stay in it.
Value peek(const Value& value, size_t count);

// Follows a path of steps. {row, column} leads to a cell of the value's page, {row} to a whole member, and
// {peek} to so many of a cursor's next rows.
Value drill(Value value, const Json& path);

// In a word: "int", "table".
std::string_view type_word(Type type);

}  // namespace spl::studio
