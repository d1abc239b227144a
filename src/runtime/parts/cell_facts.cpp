#include "runtime/parts/cell_facts.h"

#include "expr/call.h"
#include "expr/last_resort_names.h"
#include "expr/mentions.h"

namespace spl::parts {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// Of the functions that deal with what lies outside the script, those that only read.
bool only_reads(const Call& call) {
  const std::string& name = call.function_name();
  if (name == "file") return !call.has('t') && !call.has('i');
  if (name == "T" || name == "attach") return call.count() == 1;
  return is_among(name, {"open", "cursor", "icursor", "import", "memory", "new", "news", "find", "sortx",
                         "channel", "joinx"});
}

// Changes to values in memory do no harm, as each process has its own.
bool reaches_outside(const Call& call, const Library& library) {
  return std::ranges::any_of(library.find(call.function_name()), [&](const Function& function) {
    const Effects effects = function.signature.effects;
    if (function.takes("") == call.is_method() || (effects & (kWrites | kVolatile)) == 0) return false;
    return (effects & kVolatile) != 0 || function.signature.name.starts_with("xls") ||
           std::ranges::any_of(std::array{"", "f", "fg", "ctx"},
                               [&](const char* kind) { return function.takes(kind); }) ||
           (function.takes("db") && call.function_name() != "close");
  });
}

void examine(const Node& node, const Library& library, CellFacts& facts) {
  if (const auto* call = dynamic_cast<const Call*>(&node)) {
    facts.makes_handles =
        facts.makes_handles || is_among(call->function_name(), {"file", "T", "cursor", "channel"});
    if (reaches_outside(*call, library) && !only_reads(*call))
      facts.obstacle = "calls " + call->function_name();
  }
  for (const NodeRef& operand : node.operands()) examine(*operand, library, facts);
}

}  // namespace

CellFacts::CellFacts(Script& script, size_t cell, Workspace& workspace) {
  const Cell& source = script.grid()[cell];
  const bool is_statement = source.kind != CellKind::Calculation && source.kind != CellKind::Execution &&
                            source.kind != CellKind::Return && source.kind != CellKind::Cursor;
  if (is_statement || !find_macros(source.text).empty()) {
    obstacle = source.kind == CellKind::Sql ? "is SQL" : is_statement ? "is a statement" : "has a macro";
    return;
  }
  Script::Code code;
  try {
    code = script.bind_text(cell, source.text);
  } catch (const Error&) {
    return;  // Running it will report that.
  }
  Mentions mentions;
  for (size_t item = 0; item < code.count(); ++item) {
    const Node* node = code.slot(0, item);
    if (node == nullptr) continue;
    mentions.add(node);
    examine(*node, workspace.library, *this);
    if ((node->effects() & kOpaque) != 0) obstacle = "runs a subroutine or text, or reads a range of cells";
    if (source.kind == CellKind::Cursor && !node->cell() && !node->name())
      obstacle = "makes its cursor inside the cursor statement";
  }
  for (const size_t index : mentions.cells) places.push_back({.cell = static_cast<uint32_t>(index)});
  for (const Symbol name : mentions.names) {
    places.push_back({.name = name.text()});
    if (workspace.state<LastResortNames>().names.find(name) != nullptr) obstacle = "names a data source";
  }
}

}  // namespace spl::parts
