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
                         "channel", "joinx", "rename"});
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
    facts.uses_index = facts.uses_index || call->function_name() == "icursor";
    if (reaches_outside(*call, library) && !only_reads(*call))
      facts.obstacle = "calls " + call->function_name();
  }
  for (const NodeRef& operand : node.operands()) examine(*operand, library, facts);
}

}  // namespace

const Node* exported_operand(const Script::Code& code) {
  const auto* call = dynamic_cast<const Call*>(code.count() == 1 ? code.slot(0, 0) : nullptr);
  for (; call != nullptr && call->is_method(); call = dynamic_cast<const Call*>(&call->operand(0))) {
    if (is_among(call->function_name(), {"export", "append"}) && call->count() == 1)
      return call->section(0)[0][0];
  }
  return nullptr;
}

void CellFacts::add(const Node& node, Workspace& workspace) {
  examine(node, workspace.library, *this);
  if ((node.effects() & kOpaque) != 0) obstacle = "runs a subroutine or text, or reads a range of cells";
  Mentions mentions;
  mentions.add(&node);
  const auto add_place = [&](const Binding& place) {
    if (std::ranges::none_of(places, std::bind_front(&Binding::is_at, &place))) places.push_back(place);
  };
  for (const size_t index : mentions.cells) add_place({.cell = static_cast<uint32_t>(index)});
  for (const Symbol name : mentions.names) {
    add_place({.name = name.text()});
    if (workspace.state<LastResortNames>().names.find(name) != nullptr) obstacle = "names a data source";
  }
}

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
  for (size_t item = 0; item < code.count(); ++item) {
    const Node* node = code.slot(0, item);
    if (node == nullptr) continue;
    add(*node, workspace);
    if (source.kind == CellKind::Cursor && !node->cell() && !node->name())
      obstacle = "makes its cursor inside the cursor statement";
  }
  const Node* exported = obstacle.empty() ? nullptr : exported_operand(code);
  if (exported == nullptr) return;
  // The rest of the cell, which the parts leave out, must not change what the operand means.
  Mentions whole;
  whole.add(code.slot(0, 0));
  if (!whole.assigned.empty() || (code.slot(0, 0)->effects() & kOpaque) != 0) return;
  CellFacts alone;
  alone.add(*exported, workspace);
  if (alone.obstacle.empty() && !alone.makes_handles) exported_places = std::move(alone.places);
}

}  // namespace spl::parts
