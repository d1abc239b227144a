#include "runtime/parts/recorder.h"

#include "data/blob.h"
#include "exec/cursor.h"
#include "library/storage/open_table.h"

namespace spl::parts {
namespace {

// Every part would read them again.
constexpr uint64_t kMostRepeatedRows = 1'000'000;

bool is_handle(const Value& value) { return value.is(Type::Object) && value.as_object<Blob>() == nullptr; }

const Shape* shape_of(const Value& handle) {
  const auto* pipeline = handle.as_object<Pipeline>();
  return pipeline != nullptr ? &pipeline->shape() : nullptr;
}

bool has_been_read(const Cursor& cursor) {
  try {
    cursor.require_unused();
  } catch (const Error&) {
    return true;
  }
  return !cursor.is_shareable();  // Until it is first read, it is.
}

Script& script_of(Environment& environment) { return static_cast<Script&>(environment.host()); }

std::vector<Binding> bindings_of(const std::vector<Binding>& places, Environment& environment) {
  std::vector<Binding> bindings;
  for (const Binding& place : places) {
    if (const Value* value = place.find_in(environment)) bindings.push_back({place.cell, place.name, *value});
  }
  return bindings;
}

void keep_first(std::string& obstacle, const std::string& another) {
  if (obstacle.empty()) obstacle = another;
}

}  // namespace

std::string Recorder::said_of(size_t cell, std::string_view obstacle) const {
  return obstacle.empty()
             ? ""
             : fmt::format("cell {} {}", now.environment->host().grid().address(cell).name(), obstacle);
}

const CellFacts& Recorder::facts_of(Environment& environment, size_t cell) {
  return facts_.try_emplace(cell, script_of(environment), cell, workspace_).first->second;
}

void Recorder::take_input(Binding& input) {
  if (!is_handle(input.value)) {
    step_->run->watch.twin(input.value, Mirror::kNear);
    if (input.value.is(Type::Sequence) && input.value.as_sequence().table() != nullptr &&
        facts_of(*now.environment, now.cell).uses_index)
      keep_first(step_->history.obstacle, said_of(now.cell, "may use an index in memory"));
    return;
  }
  const Value handle = std::exchange(input.value, {});
  History& history = step_->history;
  const auto found = known_.find(handle.counted());
  const auto* table = handle.as_object<OpenTable>();
  if (found == known_.end() || (table != nullptr && !table->in_memory().empty())) {
    const std::string_view why = found == known_.end() ? "that no plain cell made" : "with changes in memory";
    return keep_first(
        history.obstacle,
        said_of(now.cell, fmt::format("uses a {} {}", handle.as_object<Object>()->describe(), why)));
  }
  const Known& known = found->second;
  input.handle = known.number;
  history.runs.insert(known.history->runs.begin(), known.history->runs.end());
  keep_first(history.obstacle, known.history->obstacle);
  if (known.shape == nullptr) return;
  step_->joined.push_back(known.history);
  if (const auto* cursor = handle.as_object<Cursor>(); cursor != nullptr && has_been_read(*cursor))
    keep_first(history.obstacle, said_of(now.cell, "uses a cursor that has been read from"));
  for (const auto& [address, other] : known_) {
    if (other.history == known.history && other.shape != shape_of(other.handle))
      keep_first(history.obstacle,
                 said_of(now.cell, "uses a cursor that a macro, eval or a sequence has added to"));
  }
}

void Recorder::begin(Environment& environment, size_t cell, bool ends_block) {
  const CellFacts& facts = facts_of(environment, cell);
  const bool is_branching = environment.host().grid()[cell].kind == CellKind::Cursor;
  const auto holds_handle = [&](const Binding& place) {
    const Value* value = place.find_in(environment);
    return value != nullptr && is_handle(*value);
  };
  if (!is_branching && !facts.makes_handles && std::ranges::none_of(facts.places, holds_handle)) return;

  // The files that such a cell opens are not noted, so its operand must have no table to read.
  const auto holds_table_or_file = [&](const Binding& place) {
    return holds_handle(place) && shape_of(*place.find_in(environment)) == nullptr;
  };
  const bool is_export = !is_branching && facts.exported_places &&
                         std::ranges::none_of(*facts.exported_places, holds_table_or_file);
  step_ = {.run = std::make_shared<Run>(),
           .history = {.obstacle = is_export ? "" : said_of(cell, facts.obstacle)},
           .rows_before = workspace_.services.counters.rows_read,
           .new_tables_before = workspace_.state<NewTables>().times_found};
  CellRun& run = step_->run->run;
  run = {.cell = static_cast<uint32_t>(cell),
         .action = is_export ? CellRun::Action::Export : CellRun::Action::Evaluate,
         .inputs = bindings_of(is_export ? *facts.exported_places : facts.places, environment),
         .rounds = environment.rounds};
  if (is_branching) {
    if (!ends_block)
      branched_ = facts.obstacle.empty() && !run.inputs.empty() ? std::optional(run.inputs[0]) : std::nullopt;
    if (!branched_)
      keep_first(step_->history.obstacle, said_of(cell, "makes its cursor inside the cursor statement"));
    run.inputs = {branched_.value_or(Binding{})};
    run.action = ends_block ? CellRun::Action::Drain : CellRun::Action::Branch;
  }
  for (const auto& [name, value] : environment.variables.entries()) {
    if (name.text().starts_with('?') && !is_handle(value))
      run.inputs.push_back({.name = name.text(), .value = value});
  }
  for (Binding& input : run.inputs) take_input(input);
  take_inputs_of_earlier_steps(environment);
  if (step_->history.obstacle.empty() && !is_export) files_.begin_noting();
}

// They run whenever a cell reads their cursor, with the values of that moment.
void Recorder::take_inputs_of_earlier_steps(Environment& environment) {
  std::vector<Binding>& inputs = step_->run->run.inputs;
  for (const auto& [serial, earlier] : step_->history.runs) {
    if (earlier->of_steps == nullptr) continue;
    if (earlier->of_steps != &environment) {
      keep_first(step_->history.obstacle,
                 said_of(now.cell, "uses a cursor from another call of a subroutine, or its caller"));
      continue;
    }
    for (Binding& binding : bindings_of(facts_of(environment, earlier->run.cell).places, environment)) {
      const auto is_listed = [&](const Binding& other) { return other.is_at(binding); };
      if (!is_handle(binding.value) && std::ranges::none_of(inputs, is_listed))
        take_input(inputs.emplace_back(std::move(binding)));
    }
  }
}

void Recorder::find_obstacles() {
  std::string& obstacle = step_->history.obstacle;
  if (step_->run->run.action == CellRun::Action::Export) return;
  PinnedFiles::Seen seen = files_.noted();
  step_->run->run.roots = std::move(seen.roots);
  step_->run->files = std::move(seen.files);
  keep_first(obstacle, said_of(now.cell, seen.obstacle));
  if (workspace_.state<NewTables>().times_found != step_->new_tables_before)
    keep_first(obstacle, said_of(now.cell, "opens a new table that has not been closed"));
  if (now.has_read_elsewhere ||
      workspace_.services.counters.rows_read - step_->rows_before > kMostRepeatedRows)
    keep_first(obstacle, said_of(now.cell, "has read another large cursor first"));
}

void Recorder::add_output(Environment& environment, Binding place, const std::shared_ptr<History>& history) {
  const Value* value = place.find_in(environment);
  if (value == nullptr || !is_handle(*value) || known_.contains(value->counted())) return;
  // A file or table stays as it is, whatever is done with the cursors that met it.
  const Shape* shape = shape_of(*value);
  if (shape != nullptr) step_->run->of_steps = &environment;
  place.handle = ++handle_count_;
  known_[value->counted()] = {*value, place.handle,
                              shape != nullptr ? history : std::make_shared<History>(*history), shape};
  step_->run->run.outputs.push_back(std::move(place));
}

void Recorder::end(Environment& environment, bool has_failed) {
  find_obstacles();
  files_.end_noting();
  CellRun& run = step_->run->run;
  const auto history = std::make_shared<History>(std::move(step_->history));
  keep_first(history->obstacle, said_of(now.cell, facts_of(environment, now.cell).obstacle));
  if (has_failed) keep_first(history->obstacle, said_of(now.cell, "failed"));
  if (!step_->joined.empty()) step_->run->of_steps = &environment;
  history->runs[++run_count_] = step_->run;
  if (!history->obstacle.empty()) history->runs.clear();
  for (auto& [address, known] : known_) {
    if (std::ranges::count(step_->joined, known.history) == 0) continue;
    known.history = history;
    known.shape = shape_of(known.handle);
  }
  // The end of one branch is the start of the next.
  if (run.action == CellRun::Action::Drain && now.drains == 0) {
    run.action = CellRun::Action::Branch;
    run.cell = static_cast<uint32_t>(script_of(environment).sibling_below(run.cell).value_or(run.cell));
  }
  add_output(environment, {.cell = run.cell}, history);
  for (const Binding& place : facts_of(environment, now.cell).places) add_output(environment, place, history);
  step_.reset();
  std::erase_if(known_, [](const auto& entry) { return entry.first->unique(); });
}

void Recorder::around_step(Environment& environment, size_t cell, bool ends_block,
                           const std::function<void()>& step) {
  if (std::this_thread::get_id() != thread_) return step();
  const Position outer = std::exchange(now, {&environment, cell});
  std::optional<Step> outer_step = std::exchange(step_, std::nullopt);
  const std::shared_ptr<void> leaving(nullptr, [&](void*) {
    now = outer;
    step_ = std::move(outer_step);
  });
  begin(environment, cell, ends_block);
  try {
    step();
  } catch (...) {
    if (step_) end(environment, true);
    throw;
  }
  if (step_) end(environment, false);
}

std::vector<CellRun> Recorder::runs_so_far(const Drain& drain) {
  if (std::this_thread::get_id() != thread_) throw Error("it is in a fork");
  if (!step_) {
    const std::string& obstacle = facts_of(*now.environment, now.cell).obstacle;
    throw Error(said_of(now.cell, obstacle.empty() ? "takes its cursor from a sequence" : obstacle));
  }
  find_obstacles();
  const auto is_drained = [&](const auto& entry) {
    const auto* cursor = entry.second.handle.template as_object<Cursor>();
    return cursor != nullptr && cursor->feed().get() == &drain.feed &&
           std::ranges::count(step_->joined, entry.second.history) > 0;
  };
  if (step_->run->run.action == CellRun::Action::Export &&
      (now.drains > 1 || std::ranges::none_of(known_, is_drained)))
    keep_first(step_->history.obstacle, said_of(now.cell, facts_of(*now.environment, now.cell).obstacle));
  if (!step_->history.obstacle.empty()) throw Error(step_->history.obstacle);
  std::vector<CellRun> runs;
  const auto add = [&](const Run& noted) {
    if (noted.watch.has_changed(Mirror::kNear))
      throw Error(said_of(noted.run.cell, "uses a table or sequence that has changed since"));
    runs.push_back(noted.run);
  };
  for (const auto& [serial, earlier] : step_->history.runs) add(*earlier);
  add(*step_->run);
  return runs;
}

}  // namespace spl::parts
