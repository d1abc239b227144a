// Running a tab's script, and looking at its values.
#include "exec/cursor.h"
#include "runtime/interpreter.h"
#include "studio/page_script.h"
#include "studio/runner.h"
#include "studio/value_view.h"
#include "studio/workbench.h"
#include "syntax/binary_script.h"

namespace spl::studio {
namespace {

std::optional<CellAddress> address_in(const Json& place) {
  if (place.is_null()) return std::nullopt;
  return CellAddress{static_cast<uint32_t>(place["row"].count()),
                     static_cast<uint32_t>(place["column"].count())};
}

Debugger::Pace pace_in(const Json& request) {
  using Pace = Debugger::Pace;
  const std::string& word = request["pace"].text();
  return word == "over"   ? Pace::StepOver
         : word == "into" ? Pace::StepInto
         : word == "out"  ? Pace::StepOut
                          : Pace::Run;
}

Program program_in(const Json& request) {
  Program program{.name = request["path"].text(), .text = syntax::script_text(script_in(request["script"]))};
  for (const Json& argument : request["arguments"].items())
    program.arguments.emplace_back(argument["name"].text(), argument["value"].text());
  for (const Json& id : request["rowIds"].items()) program.row_ids.push_back(id.count());
  for (const Json& id : request["columnIds"].items()) program.column_ids.push_back(id.count());
  return program;
}

Json start(Workbench& workbench, const Json& request) {
  const std::shared_ptr<Runner> runner = workbench.runner(request);
  runner->set_breakpoints(request["breakpoints"].texts());
  runner->start({.program = program_in(request),
                 .options = workbench.session_options(request["path"].text()),
                 .only_cell = address_in(request["only"]),
                 .target = address_in(request["target"]),
                 .pace = pace_in(request)});
  return runner->status();
}

// Gives the status afterwards, or null if the tab has run nothing.
Json control(Workbench& workbench, const Json& request) {
  const std::shared_ptr<Runner> runner = workbench.find_runner(request);
  if (!runner) return {};
  if (!request["breakpoints"].is_null()) runner->set_breakpoints(request["breakpoints"].texts());
  const std::string& action = request["action"].text();
  if (action == "resume") runner->resume(pace_in(request), address_in(request["target"]));
  if (action == "pause") runner->pause();
  if (action == "stop") runner->stop();
  return runner->status();
}

Json close(Workbench& workbench, const Json& request) {
  workbench.close_runner(request);
  return {};
}

Json show_value(Workbench& workbench, const Json& request) {
  return workbench.runner(request)->with_value(
      request["subject"],
      [&](const Runner::Bench& bench) {
        return ValueView(bench.secrets).page(drill(bench.value, request["steps"]), request);
      },
      request["isGlance"].flag());
}

void write_rows(Workspace& workspace, const std::string& path, const Value& rows) {
  const bool has_fields = rows.is(Type::Record) || rows.as_object<Cursor>() != nullptr ||
                          (rows.is(Type::Sequence) && rows.as_sequence().schema() != nullptr);
  const Ref<Script> script =
      make<Script>(workspace,
                   Grid::parse(fmt::format("#path\n#rows\n>T(path:{})", rows.is(Type::Record) ? "[rows]"
                                                                        : has_fields          ? "rows"
                                                                                     : "rows.new(~:Member)")),
                   "export");
  const Ref<Environment> environment = script->start(std::array{Value(path), rows});
  try {
    Interpreter(*script, *environment, 0, 1).run();
  } catch (Error& error) {
    error.script = error.cell = error.cell_text = {};  // The user wrote no such script.
    throw;
  }
}

Json export_value(Workbench& workbench, const Json& request) {
  const std::filesystem::path path = workbench.folder.locate(request["path"].text());
  const std::string extension = extension_of(path);
  if (extension != ".csv" && extension != ".xlsx" && extension != ".parquet")
    throw Error("a table is exported as a .csv, .xlsx or .parquet file", "Give a name that ends so.");
  if (std::filesystem::exists(path) && !request["replaces"].flag()) return Json::object({{"isSaved", false}});
  return workbench.runner(request)->with_value(request["subject"], [&](const Runner::Bench& bench) {
    write_rows(bench.workspace, path, drill(bench.value, request["steps"]));
    return Json::object({{"isSaved", true}, {"bytes", std::filesystem::file_size(path)}});
  });
}

}  // namespace

Calls run_calls() {
  return {{"run/start", start},
          {"run/control", control},
          {"run/close", close},
          {"value/show", show_value},
          {"value/export", export_value}};
}

}  // namespace spl::studio
