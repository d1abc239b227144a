#include "runtime/wanted_fields.h"

#include "expr/mentions.h"

namespace spl {
namespace {

bool may_keep(const Node& node, Symbol variable) {
  // A query's text may name any variable.
  if ((node.effects() & kWrites) != 0) return true;
  if (node.name() == variable && node.use() != Use::Fields) return true;
  return std::ranges::any_of(node.operands(),
                             [&](const NodeRef& operand) { return may_keep(*operand, variable); });
}

}  // namespace

FieldSet fields_wanted_of(std::string_view variable, Script& script) {
  const Grid& grid = script.grid();
  if (variable.empty() || !grid.parameters().empty()) return FieldSet::all();
  Mentions mentions;
  for (size_t cell = script.next_code(0); cell < grid.size(); cell = script.next_code(cell + 1)) {
    if (grid[cell].kind != CellKind::Calculation || !find_macros(grid[cell].text).empty())
      return FieldSet::all();
    const Script::Code code = script.bind_text(cell, grid[cell].text);
    if (code.lone == nullptr || may_keep(*code.lone, Symbol(variable))) return FieldSet::all();
    mentions.add(code.lone);
  }
  return mentions.fields;
}

}  // namespace spl
