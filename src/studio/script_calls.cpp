// Opening, saving, checking and rearranging scripts. None of it runs one.
#include "expr/call_check.h"
#include "runtime/debugger.h"
#include "runtime/script_check.h"
#include "runtime/script_functions.h"
#include "studio/page_script.h"
#include "studio/workbench.h"
#include "syntax/binary_script.h"
#include "syntax/cell_references.h"
#include "syntax/grid_edit.h"
#include "syntax/script_rewrite.h"

namespace spl::studio {
namespace {

// Its tips become comments, as `spl convert` makes them.
syntax::ScriptFile binary_script(std::string_view bytes) {
  syntax::ScriptFile file = syntax::read_binary_script(bytes, true);
  const auto has_tip = [](const syntax::ScriptFile::Row& row) { return !row.cells.back().empty(); };
  return std::ranges::any_of(file.rows, has_tip) ? file : syntax::read_binary_script(bytes);
}

Json open_script(Workbench& workbench, const Json& request) {
  const std::string& name = request["path"].text();
  const std::string extension = extension_of(workbench.folder.locate(name));
  if (extension != ".spl" && extension != ".splx" && extension != ".dfx") fail("{} is no script", name);
  const std::string bytes = read_file(workbench.folder, name);
  const syntax::ScriptFile file =
      syntax::is_binary_script(bytes) ? binary_script(bytes) : syntax::read_script_file(bytes);
  return Json::object({{"script", to_json(file)}, {"version", Folder::version_of(bytes)}});
}

bool is_script(std::string_view bytes) {
  try {
    syntax::require_script_text(bytes);
    syntax::read_script_file(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Json save_script(Workbench& workbench, const Json& request) {
  if (extension_of(workbench.folder.locate(request["path"].text())) != ".spl")
    throw Error("a script is saved as a .spl file", "Give a name that ends so.");
  return save_file(workbench.folder, request, [&](std::string_view old) {
    return syntax::rewritten_script(is_script(old) ? old : "", script_in(request["script"]));
  });
}

// What only the engine's reading of the whole grid can tell about a cell.
Json cell_facts(const Grid& grid, size_t cell, bool is_commented) {
  const CellKind kind = grid[cell].kind;
  Json uses = Json::list();
  if (syntax::holds_expressions(kind) && !is_commented) {
    for (const syntax::CellReference& reference : syntax::find_cell_references(grid[cell])) {
      if (grid.find(reference.address.name())) uses.push_back(reference.address.name());
    }
  }
  return Json::object({{"isCommented", is_commented},
                       {"continues", kind == CellKind::Continuation},
                       {"canPause", Debugger::can_pause_at(kind) && !is_commented},
                       {"uses", uses}});
}

Json check(Workbench& /*workbench*/, const Json& request) {
  const std::string name = "script";
  Json problems = Json::list();
  Json cells = Json::object();
  try {
    const Grid grid = Grid::parse(syntax::script_text(script_in(request["script"])));
    const std::vector<bool> commented = syntax::commented_cells(grid);
    for (size_t cell = 0; cell < grid.size(); ++cell) {
      if (grid[cell].kind != CellKind::Blank)
        cells.add(grid.address(cell).name(), cell_facts(grid, cell, commented[cell]));
    }
    for (const Error& problem : check_script(grid, name)) problems.push_back(to_json(problem, name));
  } catch (const Error& error) {
    problems.push_back(to_json(error, name));
  }
  return Json::object({{"problems", problems}, {"cells", cells}});
}

Json rearrange(Workbench& /*workbench*/, const Json& request) {
  using Action = GridEdit::Action;
  std::string text = syntax::script_text(script_in(request["script"]));
  for (const Json& edit : request["edits"].items()) {
    const std::string& action = edit["action"].text();
    if (action != "insert" && action != "delete" && action != "move")
      fail("there is no edit named {}", action);
    text = edit_script(text,
                       {.action = action == "insert"   ? Action::Insert
                                  : action == "delete" ? Action::Delete
                                                       : Action::Move,
                        .axis = edit["axis"].text() == "row" ? GridEdit::Axis::Row : GridEdit::Axis::Column,
                        .at = static_cast<uint32_t>(edit["at"].count()),
                        .to = static_cast<uint32_t>(edit["to"].count())});
  }
  return to_json(syntax::read_script_file(text));
}

Json list_functions(Workbench& /*workbench*/, const Json& /*request*/) {
  Json functions = Json::list();
  for (const std::string& name : function_names()) {
    for (const Function& function : standard_library().find(name)) {
      const Signature& signature = function.signature;
      Json options = Json::list();
      for (const auto& [letter, meaning] : signature.options)
        options.push_back(Json::object({{"letter", std::string(1, letter)}, {"meaning", meaning}}));
      functions.push_back(Json::object({{"name", name},
                                        {"receiver", signature.receiver},
                                        {"usage", usage_of(signature)},
                                        {"doc", signature.doc},
                                        {"options", options},
                                        {"example", signature.example.script},
                                        {"result", signature.example.result}}));
    }
  }
  return functions;
}

}  // namespace

Calls script_calls() {
  return {{"script/open", open_script},
          {"script/save", save_script},
          {"script/check", check},
          {"script/rearrange", rearrange},
          {"functions", list_functions}};
}

}  // namespace spl::studio
