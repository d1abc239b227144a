#include "runtime/session.h"

#include <filesystem>
#include <unordered_set>

#include "base/redaction.h"
#include "base/workers.h"
#include "data/absorb.h"
#include "exec/fetch.h"
#include "library/database/database.h"
#include "library/storage/prompt_publishing.h"
#include "runtime/interpreter.h"
#include "runtime/script_functions.h"
#include "storage/table_file.h"
#include "syntax/script_layout.h"

namespace spl {
namespace {

void bind_parameters(const Script& script, const std::vector<ScriptArgument>& arguments,
                     Environment& environment) {
  std::vector<std::string> names;
  for (const ScriptParameter& parameter : script.grid().parameters()) names.push_back(parameter.name);
  size_t next = 0;
  for (const ScriptArgument& argument : arguments) {
    if (script.has_placeholders && (!argument.name.empty() || next >= names.size())) {
      if (script.grid().find(argument.name))
        throw UsageError(fmt::format("{} is the name of a cell, and so cannot be a variable", argument.name));
      environment.variables.set(Symbol(argument.name.empty() ? fmt::format("?{}", ++next) : argument.name),
                                argument.value);
      continue;
    }
    if (argument.name.empty() && next == names.size()) {
      throw UsageError(
          fmt::format("{} has {} parameters, and was given more values", script.name(), names.size()),
          "A script declares a parameter with a first line such as #name=default.");
    }
    if (!argument.name.empty() && std::ranges::find(names, argument.name) == names.end()) {
      throw UsageError(fmt::format("{} has no parameter named {}", script.name(), argument.name),
                       suggest_name(argument.name, names, "parameters"));
    }
    environment.variables.set(Symbol(argument.name.empty() ? names[next++] : argument.name), argument.value);
  }
}

}  // namespace

struct Session::State {
  explicit State(SessionOptions given)
      : options(std::move(given)),
        workers(options.threads),
        services{*options.files, workers, options.temp_folder},
        workspace(services, standard_library()),
        monitor(workspace.state<Monitor>()) {
    if (services.temp_folder.empty()) services.temp_folder = options.configuration.temp_folder;
    if (services.temp_folder.empty())
      services.temp_folder = std::filesystem::temp_directory_path(ignored).string();
    // A whole block: its columns stay in the second-level cache, and smaller batches cost more than they
    // save.
    services.batch_rows = options.batch_rows > 0 ? options.batch_rows : kBlockRows;
    if (options.batch_rows > 0) workspace.least_batch_rows = 1;
    if (options.morsel_rows > 0) workspace.morsel_rows = options.morsel_rows;
    services.warn = [this](const std::string& warning) { warn(warning); };
    workspace.main_path = options.main_path.empty() ? options.configuration.main_path : options.main_path;
    workspace.print = options.print;
    workspace.value_by_value = options.value_by_value;
    monitor.profiles = options.profile;
    text_formats = configure(workspace, options.configuration);
  }

  void warn(const std::string& warning) {
    const std::lock_guard lock(warnings_mutex);
    const bool is_placed = !script || warning.starts_with(script->name()) || monitor.cell == Monitor::kNoCell;
    const std::string text = is_placed ? warning
                                       : fmt::format("{}, cell {}: {}", script->name(),
                                                     script->grid().address(monitor.cell).name(), warning);
    if (warnings.insert(text).second) options.warn(redacted(text));
  }

  SessionOptions options;
  std::error_code ignored;  // A missing folder is reported by the first spill.
  Workers workers;
  Services services;
  Workspace workspace;
  Monitor& monitor;
  std::shared_ptr<const void> text_formats;
  Ref<Script> script;
  bool gave_several = false;
  // Of enter(): the script as a file, and its cells and variables.
  std::string entered_text = "#\tA\n";
  Ref<Environment> entered;
  std::atomic<uint32_t> columns = 1;
  std::mutex warnings_mutex;
  std::unordered_set<std::string> warnings;
};

Session::Session(SessionOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Session::~Session() = default;

Value Session::run(Grid grid, const std::string& name, const std::vector<ScriptArgument>& arguments,
                   std::string_view result_cell) {
  return run(*make<Script>(state_->workspace, std::move(grid), name), arguments, result_cell);
}

Value Session::run(Script& script, const std::vector<ScriptArgument>& arguments,
                   std::string_view result_cell) {
  const std::lock_guard turn(state_->workspace.turn);
  const Grid& grid = script.grid();
  const std::optional<size_t> wanted = grid.find(result_cell);
  if (!result_cell.empty() && !wanted)
    throw UsageError(fmt::format("{} has no cell {}", script.name(), result_cell));
  state_->monitor.cell = Monitor::kNoCell;
  state_->monitor.profile.clear();
  state_->columns = std::max(grid.columns(), 1U);
  state_->script = Ref<Script>(&script);
  state_->gave_several = false;
  script.monitor = &state_->monitor;
  const Ref<Environment> environment = script.start({});
  bind_parameters(script, arguments, *environment);
  Value result;
  try {
    Interpreter interpreter(script, *environment, 0, grid.size());
    result = state_->options.gathers_results ? interpreter.run_for_results() : interpreter.run();
    state_->gave_several = interpreter.gave_several();
  } catch (const ScriptEnded&) {
    result = {};
  } catch (...) {
    state_->workspace.state<Databases>().abandon();
    throw;
  }
  return wanted ? environment->cell(*wanted) : result;
}

bool Session::gave_several() const { return state_->gave_several; }

Value Session::fetch(Cursor& cursor, size_t count) {
  const std::lock_guard turn(state_->workspace.turn);
  try {
    if (count > 0) cursor.read_ahead(count);
    if (Value rows = fetch_rows(cursor, count); !rows.is_null()) return rows;
  } catch (Error& error) {
    if (error.script.empty() && state_->script) error.script = state_->script->name();
    throw;
  }
  return cursor.shape().schema ? table_of(make<Store>(cursor.shape().schema, 0)) : sequence_of({});
}

void Session::forget_run() {
  state_->workspace.forget_run();
  if (state_->workspace.cycles.watches_any()) state_->workspace.cycles.collect();
  state_->text_formats = nullptr;
  state_->warnings.clear();
  resume();
}

void Session::configure_run() {
  state_->text_formats = configure(state_->workspace, state_->options.configuration);
}

Workspace& Session::workspace() { return state_->workspace; }

Value Session::enter(std::string_view text) {
  constexpr size_t kMostEntered = 10'000;
  State& state = *state_;
  const std::lock_guard turn(state.workspace.turn);
  const size_t cell = entered_cells();
  if (cell == kMostEntered) {
    throw Error(fmt::format("at most {} cells can be entered", kMostEntered), "Run them as a script.");
  }
  if (!state.entered) {
    state.script = make<Script>(state.workspace, Grid(), "input");
    state.script->monitor = &state.monitor;
    state.entered = make<Environment>(state.workspace, state.script, 0, Vector<Value>(kMostEntered));
    state.workspace.state<PromptPublishing>().is_on = true;
  }
  const auto add_row = [&](std::string_view cell_text) {
    std::string longer = fmt::format("{}\t{}\n", state.entered_text, syntax::escape_cell(cell_text));
    state.script->extend(Grid::parse(longer));
    state.entered_text = std::move(longer);
  };
  try {
    add_row(text);
  } catch (const Error&) {
    add_row("");  // Later lines keep their names.
    throw;
  }
  state.entered->cell(cell) = state.script->initial_value(cell);
  Interpreter(*state.script, *state.entered, cell, cell + 1).next_result();
  return state.entered->cell(cell);
}

size_t Session::entered_cells() const { return state_->entered ? state_->script->grid().size() : 0; }

std::vector<std::string> Session::variable_names() const {
  std::vector<std::string> names;
  if (!state_->entered) return names;
  for (const Variables* variables : {&state_->entered->variables, &state_->workspace.globals}) {
    for (const Variables::Entry& entry : variables->entries()) names.push_back(entry.name.text());
  }
  return names;
}

void Session::resume() { state_->services.cancel.reset(); }

bool Session::stream(const Value& value, const std::function<void(const Column&)>& take) {
  auto* cursor = value.as_object<Cursor>();
  if (cursor == nullptr) return false;
  const std::lock_guard turn(state_->workspace.turn);
  bool any = false;
  try {
    cursor->drain(ordered_consumer(FieldSet::all(),
                                   [&](const Batch& batch) {
                                     any = true;
                                     take(active_members(batch));
                                   }),
                  "the result");
  } catch (Error& error) {
    if (error.script.empty() && state_->script) error.script = state_->script->name();
    throw;
  }
  if (!any && cursor->shape().schema) take(Column::records(make<Store>(cursor->shape().schema, 0), 0, 0));
  return true;
}

std::shared_ptr<database::Connection> Session::connect(std::string_view source) {
  return std::make_shared<database::Connection>(state_->services,
                                                state_->workspace.state<Databases>().source(source));
}

void Session::finish() { state_->workspace.finish(); }

std::vector<CellProfile> Session::profile() const {
  std::vector<CellProfile> cells;
  for (const auto& [cell, profile] : state_->monitor.profile) {
    cells.push_back(profile);
    cells.back().cell = state_->script->grid().address(cell).name();
    cells.back().text = redacted(state_->script->grid()[cell].text);
  }
  return cells;
}

CancelToken& Session::cancel_token() { return state_->services.cancel; }
const Counters& Session::counters() const { return state_->services.counters; }

std::optional<CellAddress> Session::current_cell() const {
  const uint32_t cell = state_->monitor.cell;
  const uint32_t columns = state_->columns;
  return cell == Monitor::kNoCell ? std::nullopt : std::optional(CellAddress{cell / columns, cell % columns});
}

}  // namespace spl
