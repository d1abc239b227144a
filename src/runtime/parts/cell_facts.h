// What a cell's text tells of whether another process can run it again, with the same outcome and no harm.
#pragma once

#include "runtime/parts/plan.h"
#include "runtime/script.h"

namespace spl::parts {

struct CellFacts {
  CellFacts(Script& script, size_t cell, Workspace& workspace);

  std::vector<Binding> places;  // The cells and names that it mentions. For a `cursor` statement, its cursor.
  bool makes_handles = false;
  bool uses_index = false;
  std::string obstacle;  // What it does that cannot be repeated, as in "calls rand". Empty if nothing.
  // If it has an exported_operand() that can be repeated and opens no file: what that mentions.
  std::optional<std::vector<Binding>> exported_places;

 private:
  CellFacts() = default;
  void add(const Node& node, Workspace& workspace);
};

// The x of a cell that is f.export(x) or T.append(x), perhaps with further calls on the result. Else null.
const Node* exported_operand(const Script::Code& code);

}  // namespace spl::parts
