#include "runtime/debugger.h"

#include "data/order.h"
#include "library/database/database.h"
#include "library/storage/prompt_publishing.h"
#include "runtime/interpreter.h"

namespace spl {
namespace {

// How many cells have started on this thread and not ended.
constinit thread_local size_t open_cells = 0;
constinit std::atomic<uint64_t> last_stamp = 0;

template <class T>
class Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ~Temporarily() { variable_ = before_; }
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;

 private:
  T& variable_;
  T before_;
};

bool is_computed(CellKind kind) { return kind >= CellKind::Calculation && kind != CellKind::Continuation; }

std::vector<std::optional<size_t>> owners_in(const Script& script) {
  const Grid& grid = script.grid();
  std::vector<std::optional<size_t>> owners(grid.size());
  for (size_t head = 0; head < grid.size(); ++head) {
    if (grid[head].kind != CellKind::Func && grid[head].kind != CellKind::Fork) continue;
    // A `fork` cell ends up with the results of all its threads.
    const size_t first = grid[head].kind == CellKind::Func ? head : head + 1;
    for (size_t cell = first; cell < script.block_end(head); ++cell) owners[cell] = head;
  }
  return owners;
}

}  // namespace

Debugger::Debugger(Session& session, Observer& observer)
    : workspace_(session.workspace()), observer_(observer) {
  Monitor& monitor = workspace_.state<Monitor>();
  monitor.profiles = true;
  monitor.around_step = std::bind_front(&Debugger::step, this);
  workspace_.state<PromptPublishing>().is_on = true;
}

Debugger::~Debugger() { workspace_.state<Monitor>().around_step = nullptr; }

void Debugger::load(Grid grid, const std::string& name, const std::vector<ScriptArgument>& arguments,
                    const std::function<std::optional<size_t>(CellAddress)>& earlier) {
  const std::lock_guard turn(workspace_.turn);
  const Ref<Script> script = make<Script>(workspace_, std::move(grid), name);
  const Ref<Environment> root = script->start({});
  for (const ScriptArgument& argument : arguments) root->variables.set(Symbol(argument.name), argument.value);
  std::vector<ScriptArgument> parameters;
  for (const auto& [parameter, value] : root->variables.entries())
    parameters.push_back({parameter.text(), value});

  const Grid& cells = script->grid();
  std::vector<CellRuns> runs(cells.size());
  for (size_t cell = 0; script_ && cell < cells.size(); ++cell) {
    const std::optional<size_t> was = earlier(cells.address(cell));
    if (!was) continue;
    const Cell& old = script_->grid()[*was];
    if (old.text == cells[cell].text || (is_computed(old.kind) && is_computed(cells[cell].kind))) {
      root->cell(cell) = value(*was);
      runs[cell] = runs_[*was];
    } else if (!root->cell(cell).is_null()) {
      runs[cell].stamp = ++last_stamp;  // A constant that is newer than what was made of it.
    }
  }
  if (script_) root->variables = root_->variables;
  // A parameter keeps what the script made of it, unless it is now given another value.
  for (const ScriptArgument& parameter : parameters) {
    const auto old = std::ranges::find(parameters_, parameter.name, &ScriptArgument::name);
    if (old == parameters_.end() || old->value.type() != parameter.value.type() ||
        !equal(old->value, parameter.value)) {
      root->variables.set(Symbol(parameter.name), parameter.value);
    }
  }

  if (script_) script_->monitor = nullptr;  // A cursor may still call its subroutines.
  script->monitor = &workspace_.state<Monitor>();
  script_ = script;
  root_ = root;
  parameters_ = std::move(parameters);
  runs_ = std::move(runs);
  owners_ = owners_in(*script);
  latest_calls_.assign(cells.size(), nullptr);
  breakpoints_.assign(cells.size(), false);
  result_cell_ = {};
}

void Debugger::run(Pace pace, std::optional<size_t> target) {
  const std::lock_guard turn(workspace_.turn);
  const Temporarily pausing(may_pause_, true);
  pace_ = pace;
  target_ = target;
  depth_ = loops_ = 0;
  try {
    run_range(*root_, 0, grid().size());
  } catch (...) {
    workspace_.state<Databases>().abandon();
    throw;
  }
  const bool has_returned = last_cell_ && grid()[*last_cell_].kind == CellKind::Return;
  result_cell_ = has_returned ? last_cell_ : script_->last_calculation_cell(0, grid().size());
  workspace_.finish();
}

void Debugger::run_cell(size_t cell) {
  std::unique_lock turn(workspace_.turn, std::defer_lock);
  if (paused_in_ == nullptr) turn.lock();  // A paused thread has it.
  const CellKind kind = grid()[cell].kind;
  if (kind == CellKind::Func) throw Error("a subroutine runs when it is called", "Run a cell that calls it.");
  if (kind == CellKind::Else || kind == CellKind::ElseIf)
    throw Error("an else runs as part of its if", "Run the cell of the if.");
  if (kind == CellKind::Continuation) {
    while (!is_computed(grid()[--cell].kind)) {
    }
  }
  const Temporarily pausing(may_pause_, false);
  result_cell_ = {};
  const Ref<Environment> environment(&environment_of(cell));
  if (is_computed(grid()[cell].kind)) return run_range(*environment, cell, statement_end(cell));
  environment->cell(cell) = script_->initial_value(cell);
  runs_[cell].stamp = stamp_ = ++last_stamp;
}

void Debugger::unwatched(const std::function<void()>& work) {
  const Temporarily watching(is_watching_, false);
  work();
}

void Debugger::run_range(Environment& environment, size_t begin, size_t end) {
  stamp_ = ++last_stamp;
  last_cell_ = {};
  try {
    std::optional<Value> result = Interpreter(*script_, environment, begin, end).next_result();
    if (result && last_cell_) environment.cell(*last_cell_) = std::move(*result);
  } catch (const ScriptEnded&) {
    last_cell_ = {};
  }
}

size_t Debugger::statement_end(size_t cell) const {
  const CellKind kind = grid()[cell].kind;
  if (kind == CellKind::If) {
    while (grid()[cell].kind != CellKind::Else && script_->otherwise(cell) != 0)
      cell = script_->otherwise(cell);
  } else if (kind == CellKind::Cursor) {
    for (auto next = script_->sibling_below(cell);
         next && grid()[*next].kind == kind && grid()[*next].body == grid()[*next].text.size();
         next = script_->sibling_below(cell)) {
      cell = *next;
    }
  } else if (kind != CellKind::For && kind != CellKind::Try) {
    return cell + 1;
  }
  return script_->block_end(cell);
}

void Debugger::set_breakpoints(const std::vector<size_t>& cells) {
  breakpoints_.assign(breakpoints_.size(), false);
  for (const size_t cell : cells) breakpoints_[cell] = true;
}

bool Debugger::can_pause_at(CellKind kind) {
  return is_computed(kind) && kind != CellKind::Else && kind != CellKind::ElseIf && kind != CellKind::Func;
}

Environment& Debugger::environment_of(size_t cell) const {
  return owners_[cell] && latest_calls_[*owners_[cell]] ? *latest_calls_[*owners_[cell]] : *root_;
}

const Value& Debugger::value(size_t cell) const { return environment_of(cell).cell(cell); }

bool Debugger::pauses_at(size_t cell, const Environment& environment) const {
  if (breakpoints_[cell]) return true;
  // Outside every loop and call, the run cannot come back to a cell that it has passed.
  if (target_ && cell > *target_ && !owners_[*target_] && open_cells == 0 && environment.rounds.empty())
    return true;
  switch (pace_) {
    case Pace::Run: return false;
    case Pace::StepInto: return true;
    case Pace::StepOver: return open_cells <= depth_;
    case Pace::StepOut:
      return open_cells < depth_ || (open_cells == depth_ && environment.rounds.size() < loops_);
  }
  return false;
}

void Debugger::pause(size_t cell, Environment& environment) {
  paused_in_ = nullptr;  // The pauses of a fork's threads need not nest.
  const Temporarily place(paused_in_, &environment);
  const Clock::time_point start = Clock::now();
  target_ = {};
  pace_ = observer_.paused(cell);
  depth_ = open_cells;
  loops_ = environment.rounds.size();
  paused_time_ += Clock::now() - start;
}

void Debugger::step(Environment& environment, size_t cell, bool ends_block,
                    const std::function<void()>& work) {
  const CellKind kind = grid()[cell].kind;
  if (!is_watching_ || !can_pause_at(kind)) return work();
  if (owners_[cell] && latest_calls_[*owners_[cell]].get() != &environment)
    latest_calls_[*owners_[cell]] = Ref<Environment>(&environment);
  observer_.before_cell(cell);
  if (may_pause_ && (!ends_block || kind == CellKind::For)) {
    if (pauses_at(cell, environment)) pause(cell, environment);
    if (target_ == cell) {
      pace_ = Pace::StepOver;
      depth_ = open_cells;
    }
  }

  if (runs_[cell].stamp != stamp_) runs_[cell] = {.stamp = stamp_};
  const double seconds_before = runs_[cell].seconds;
  const Clock::time_point start = Clock::now() - paused_time_;
  {
    const Temporarily open(open_cells, open_cells + 1);
    work();
  }
  // Not added to the running total: a recursive call of this cell is part of this time.
  runs_[cell].seconds =
      seconds_before + std::chrono::duration<double>(Clock::now() - paused_time_ - start).count();
  const bool is_round =
      kind == CellKind::For && !environment.rounds.empty() && environment.rounds.back().cell == cell;
  if (kind == CellKind::For ? is_round : !ends_block) ++runs_[cell].count;
  if (owners_[cell]) latest_calls_[*owners_[cell]] = Ref<Environment>(&environment);
  last_cell_ = cell;
  observer_.after_cell(cell);
}

}  // namespace spl
