// Running a tab's script, and looking at its values.
#include <fmt/format.h>

#include "exec/cursor.h"
#include "runtime/interpreter.h"
#include "studio/page_script.h"
#include "studio/runner.h"
#include "studio/value_view.h"
#include "studio/workbench.h"
#include "syntax/binary_script.h"
#include "syntax/literal.h"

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

// A request that comes late must not start a runner for a tab that was closed.
std::shared_ptr<Runner> runner_with_values(Workbench& workbench, const Json& request) {
  std::shared_ptr<Runner> runner = workbench.find_runner(request);
  if (!runner) throw Error("there is no such value now", "Run the script.");
  return runner;
}

Json show_value(Workbench& workbench, const Json& request) {
  return runner_with_values(workbench, request)
      ->with_value(
          request["subject"],
          [&](const Runner::Bench& bench) {
            return ValueView(bench.secrets).page(drill(bench.value, request["steps"]), request);
          },
          request["isGlance"].flag());
}

// Empty if its members are no records.
std::vector<std::string> fields_in(const Value& rows) {
  const Cursor* cursor = rows.as_object<Cursor>();
  if (cursor != nullptr && cursor->shape().schema) return cursor->shape().schema->name_texts();
  const Value first = cursor != nullptr ? peek(rows, 1) : rows;
  if (!first.is(Type::Sequence)) fail("the value has changed, and has no rows now");
  const Schema* schema = first.as_sequence().schema();
  if (schema == nullptr) return {};
  const Column& members = first.as_sequence().members();
  for (size_t row = 0; !members.holds_records() && row < members.size(); ++row) {
    const Value member = members.get(row);
    if (member.is(Type::Record) && member.as_record().store->schema().size() > schema->size()) {
      throw Error(fmt::format("row {} has fields that the first lacks", row + 1),
                  "Make a table of the fields to write, with new.");
    }
  }
  return schema->name_texts();
}

// An expression for the table to write, made of the variable `rows`.
std::string table_expression(const Value& rows, bool marks_formulas) {
  constexpr std::string_view kFormulaStarts = "=+-@\t\r";
  const std::vector<std::string> fields = fields_in(rows);
  if (!fields.empty() && !marks_formulas) return "rows";
  std::vector<std::string> columns;
  const auto add = [&](const std::string& value, const std::string& name) {
    const bool marks_name = marks_formulas && name.find_first_of(kFormulaStarts) == 0;
    const std::string marked =
        fmt::format(R"(if(ifstring({0}) && {0}!="" && pos({1},left({0},1)),"'"+{0},{0}))", value,
                    syntax::literal(kFormulaStarts));
    columns.push_back(fmt::format("{}:{}", marks_formulas ? marked : value,
                                  syntax::literal(marks_name ? "'" + name : name, '\'')));
  };
  for (const std::string& name : fields) add("~." + syntax::literal(name, '\''), name);
  if (fields.empty()) add("~", "Member");
  return fmt::format("rows.new({})", fmt::join(columns, ","));
}

void write_rows(Workspace& workspace, const std::string& path, Value rows, bool marks_formulas) {
  if (rows.is(Type::Record)) {
    Column member;
    member.push_back(rows);
    rows = sequence_of(std::move(member));
  }
  const Ref<Script> script = make<Script>(
      workspace,
      Grid::parse(fmt::format("#path\n#rows\n>T(path:{})", table_expression(rows, marks_formulas))),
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
  return runner_with_values(workbench, request)
      ->with_value(request["subject"], [&](const Runner::Bench& bench) {
        write_rows(bench.workspace, path, drill(bench.value, request["steps"]),
                   extension == ".csv" && request["marksFormulas"].flag());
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
