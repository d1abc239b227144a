// What a cell's text tells of whether another process can run it again, with the same outcome and no harm.
#pragma once

#include "runtime/parts/plan.h"
#include "runtime/script.h"

namespace spl::parts {

struct CellFacts {
  CellFacts(Script& script, size_t cell, Workspace& workspace);

  std::vector<Binding> places;  // The cells and names that it mentions. For a `cursor` statement, its cursor.
  bool makes_handles = false;
  std::string obstacle;  // What it does that cannot be repeated, as in "calls rand". Empty if nothing.
};

}  // namespace spl::parts
