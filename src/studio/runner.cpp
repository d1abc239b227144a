#include "studio/runner.h"

#include "base/deep_stack.h"
#include "data/value_text.h"
#include "studio/page_script.h"
#include "studio/value_view.h"
#include "syntax/cell_references.h"

namespace spl::studio {
namespace {

// How long a request waits for the thread. The browser has few connections, and needs them back.
constexpr std::chrono::milliseconds kLongestWait{80};

constexpr std::chrono::milliseconds kLongestGlance{400};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

std::string Program::key_of(CellAddress address) const {
  const auto id = [](const std::vector<size_t>& ids, size_t position) {
    return position < ids.size() ? ids[position] : position;
  };
  return fmt::format("{}:{}", id(row_ids, address.row), id(column_ids, address.column));
}

Runner::Runner() : thread_([this] { run_on_deep_stack([this] { serve(); }); }) {}

Runner::~Runner() { close(); }

void Runner::close() {
  {
    const Lock lock(mutex_);
    is_closed_ = true;
  }
  stop();
  std::call_once(joined_, [this] { thread_.join(); });
}

void Runner::start(Job job) {
  const Lock lock(mutex_);
  if (is_closed_) fail("the tab was closed");
  if (state_ == State::Running) throw Error("the script is still running", "Wait for it, or stop it.");
  job_ = std::move(job);
  state_ = State::Running;
  error_ = result_key_ = {};
  seconds_ = 0;
  started_ = Clock::now();
  changed_.notify_all();
}

void Runner::resume(Debugger::Pace pace, std::optional<CellAddress> target) {
  const Lock lock(mutex_);
  if (state_ != State::Paused) return;
  resumption_ = {pace, target};
  state_ = State::Running;
  error_ = {};
  started_ = Clock::now();
  changed_.notify_all();
}

void Runner::pause() {
  const Lock lock(mutex_);
  wants_pause_ = state_ == State::Running;
  wants_attention_ = true;
}

void Runner::stop() {
  const Lock lock(mutex_);
  if (state_ == State::Paused) {
    state_ = State::Running;
    started_ = Clock::now();
  }
  wants_stop_ = state_ == State::Running;
  if (session_) session_->cancel_token().cancel();
  changed_.notify_all();
}

void Runner::set_breakpoints(std::vector<std::string> keys) {
  const Lock lock(mutex_);
  breakpoints_ = std::move(keys);
  wants_attention_ = true;
}

Json Runner::status() {
  constexpr const char* kStates[] = {"fresh", "running", "paused", "done", "failed", "stopped"};
  Lock lock(mutex_);
  wants_attention_ = wants_values_ = true;
  const bool is_running = !changed_.wait_for(lock, kLongestWait, [&] { return state_ != State::Running; });
  Json cells = Json::object();
  for (const auto& [key, cell] : cells_) cells.add(key, cell);
  const size_t cell = current_cell_;
  Json status = Json::object({{"state", kStates[static_cast<size_t>(state_)]},
                              {"serial", serial_},
                              {"cell", cell < keys_.size() ? Json(keys_[cell]) : Json()},
                              {"result", result_key_},
                              {"seconds", seconds_ + (is_running ? seconds_since(started_) : 0)},
                              {"progress", session_ ? session_->counters().progress.load() : -1},
                              {"rowsRead", session_ ? session_->counters().rows_read.load() : 0},
                              {"variables", variables_.items()},
                              {"loops", loops_.items()},
                              {"output", std::vector<Json>(output_.begin(), output_.end())},
                              {"error", error_}});
  status.add("cells", std::move(cells));
  return status;
}

Json Runner::with_value(const Json& subject, const std::function<Json(const Bench&)>& work, bool is_glance) {
  Task task([&] {
    const Value value = value_of(subject);
    Json result;
    debugger_->unwatched([&] { result = work({value, session_->workspace(), secrets_}); });
    return result;
  });
  std::future<Json> answer = task.get_future();
  Lock lock(mutex_);
  tasks_.push_back(&task);
  wants_attention_ = true;
  changed_.notify_all();
  if (!changed_.wait_for(lock, kLongestWait, [&] { return std::ranges::count(tasks_, &task) == 0; })) {
    std::erase(tasks_, &task);
    return state_ == State::Running || is_closed_ ? Json() : Json::object({{"askAgain", true}});
  }
  const auto is_done = [&] { return answer.wait_for(Clock::duration()) == std::future_status::ready; };
  // Until it is done, nothing else of the session is at work.
  if (is_glance && !changed_.wait_for(lock, kLongestGlance, is_done) && session_)
    session_->cancel_token().cancel();
  lock.unlock();
  return answer.get();
}

Value Runner::value_of(const Json& subject) const {
  if (debugger_ && debugger_->is_loaded()) {
    if (const auto found = cells_by_key_.find(subject["cell"].text()); found != cells_by_key_.end())
      return debugger_->value(found->second);
    if (const Value* variable = debugger_->environment().find_variable(Symbol(subject["variable"].text())))
      return *variable;
  }
  throw Error("there is no such value now", "Run the script.");
}

void Runner::run_tasks(Lock& lock) {
  while (!tasks_.empty() && !wants_stop_) {
    Task task = std::move(*tasks_.front());
    tasks_.pop_front();
    if (session_ && !is_closed_) session_->resume();
    changed_.notify_all();
    lock.unlock();
    task();
    lock.lock();
    if (session_ && !wants_stop_ && !is_closed_) session_->resume();
    changed_.notify_all();
  }
}

void Runner::serve() {
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closed_ || job_ || !tasks_.empty(); });
    if (is_closed_) break;
    if (!job_) {
      // Between two cells, tasks find the turn taken for them. No other thread can have it now.
      const Lock turn = session_ ? Lock(session_->workspace().turn, std::try_to_lock) : Lock();
      run_tasks(lock);
      continue;
    }
    Job job = *std::exchange(job_, {});
    lock.unlock();
    const State end = perform(std::move(job));
    publish_values();
    lock.lock();
    if (job_) continue;  // It took the place of a paused run.
    state_ = end;
    seconds_ += seconds_since(started_);
    wants_pause_ = wants_stop_ = false;
    changed_.notify_all();
  }
  const std::unique_ptr<Session> session = std::move(session_);
  lock.unlock();
  debugger_ = nullptr;
}

Runner::State Runner::perform(Job job) {
  try {
    current_cell_ = SIZE_MAX;
    const bool is_afresh = !job.only_cell || !session_;
    if (is_afresh) open_session(std::move(job.options));
    if (!debugger_->is_loaded() || job.program != program_) load(job.program);
    {
      const Lock lock(mutex_);
      if (wants_stop_ || is_closed_) throw Cancelled();
      session_->resume();
      take_breakpoints();
    }
    if (!job.only_cell) {
      publish_values();
      debugger_->run(job.pace, cell_at(job.target));
    } else if (const std::optional<size_t> cell = cell_at(job.only_cell)) {
      warn_of_unrun_cells(*cell);
      debugger_->run_cell(*cell);
    }
    return State::Done;
  } catch (const Cancelled&) {
    return State::Stopped;
  } catch (...) {
    Error error = current_error();
    error.cause = secrets_.hide(error.cause);
    const Lock lock(mutex_);
    error_ = to_json(error, job.program.name);
    return State::Failed;
  }
}

void Runner::open_session(SessionOptions options) {
  debugger_ = nullptr;
  secrets_ = Secrets(options.configuration);
  options.print = [this](std::string_view text) { log("print", text); };
  options.warn = [this](std::string_view text) { log("warning", text); };
  std::unique_ptr<Session> old;
  {
    const Lock lock(mutex_);
    old = std::move(session_);
    output_.clear();
    cells_.clear();
  }
  old = nullptr;  // Its locks and memory go before the new one starts.
  auto session = std::make_unique<Session>(std::move(options));
  debugger_ = std::make_unique<Debugger>(*session, static_cast<Observer&>(*this));
  const Lock lock(mutex_);
  session_ = std::move(session);
}

void Runner::load(const Program& program) {
  std::vector<ScriptArgument> arguments;
  for (const auto& [name, text] : program.arguments)
    arguments.push_back({name, text.starts_with('\'') ? Value(text.substr(1)) : parse_constant(text)});
  debugger_->load(Grid::parse(program.text), program.name, arguments, [&](CellAddress address) {
    const auto found = cells_by_key_.find(program.key_of(address));
    return found != cells_by_key_.end() ? std::optional(found->second) : std::nullopt;
  });
  const Lock lock(mutex_);
  program_ = program;
  keys_.clear();
  cells_by_key_.clear();
  for (size_t cell = 0; cell < debugger_->grid().size(); ++cell) {
    keys_.push_back(program.key_of(debugger_->grid().address(cell)));
    cells_by_key_.emplace(keys_.back(), cell);
  }
}

std::optional<size_t> Runner::cell_at(std::optional<CellAddress> address) const {
  return address ? debugger_->grid().find(address->name()) : std::nullopt;
}

// Such a cell is null, which could pass for a result.
void Runner::warn_of_unrun_cells(size_t cell) {
  const Grid& grid = debugger_->grid();
  if (!syntax::holds_expressions(grid[cell].kind)) return;
  for (const syntax::CellReference& reference : syntax::find_cell_references(grid[cell])) {
    const std::optional<size_t> named = cell_at(reference.address);
    if (named && *named < cell && grid[*named].kind == CellKind::Calculation &&
        debugger_->runs(*named).stamp == 0 && !reference.is_assigned) {
      log("warning", fmt::format("{} uses {}, which has not run yet", grid.address(cell).name(),
                                 reference.address.name()));
    }
  }
}

void Runner::log(std::string_view kind, std::string_view text) {
  constexpr size_t kMostLines = 1000;
  constexpr size_t kLongestLine = 10'000;
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string shown =
      secrets_.hide(text).substr(0, kLongestLine) + (text.size() > kLongestLine ? "…" : "");
  const Lock lock(mutex_);
  const size_t cell = current_cell_;
  const size_t number = output_.empty() ? 1 : output_.back()["number"].count() + 1;
  output_.push_back(Json::object({{"number", number},
                                  {"kind", kind},
                                  {"text", shown},
                                  {"cell", cell < keys_.size() ? Json(keys_[cell]) : Json()}}));
  if (output_.size() > kMostLines) output_.pop_front();
}

void Runner::take_breakpoints() {
  std::vector<size_t> cells;
  for (const std::string& key : breakpoints_) {
    if (cells_by_key_.contains(key)) cells.push_back(cells_by_key_.at(key));
  }
  debugger_->set_breakpoints(cells);
}

void Runner::before_cell(size_t cell) {
  current_cell_.store(cell, std::memory_order_relaxed);
  // This cell may take long, and the loop before it should not show its first round meanwhile.
  if (has_unpublished_rounds_ && debugger_->runs(cell).count == 0) publish_values();
  if (!wants_attention_.load(std::memory_order_relaxed)) return;
  Lock lock(mutex_);
  wants_attention_ = false;
  take_breakpoints();
  if (std::exchange(wants_pause_, false)) debugger_->pause_soon();
  run_tasks(lock);
  if (!std::exchange(wants_values_, false)) return;
  lock.unlock();
  publish_values();
}

void Runner::after_cell(size_t cell) {
  // Later rounds of a loop are published when the page next asks.
  if (debugger_->runs(cell).count > 1) {
    has_unpublished_rounds_ = true;
    return;
  }
  Json status = cell_status(cell);
  const Lock lock(mutex_);
  cells_[keys_[cell]] = std::move(status);
}

Debugger::Pace Runner::paused(size_t cell) {
  while (true) {
    publish_values();
    Lock lock(mutex_);
    current_cell_ = cell;
    if (!wants_stop_) state_ = State::Paused;
    seconds_ += seconds_since(std::exchange(started_, Clock::now()));
    changed_.notify_all();
    while (state_ == State::Paused) {
      changed_.wait(lock, [&] { return state_ != State::Paused || !tasks_.empty(); });
      run_tasks(lock);
    }
    if (const auto resumption = std::exchange(resumption_, {}); resumption && !wants_stop_) {
      if (const std::optional<size_t> target = cell_at(resumption->second)) debugger_->set_target(*target);
      take_breakpoints();
      return resumption->first;
    }
    if (!wants_stop_ && !job_) return Debugger::Pace::Run;  // Another thread of a fork took the resumption.
    if (wants_stop_ || !job_->only_cell || job_->program != program_) {
      session_->cancel_token().cancel();  // For the other threads of a fork.
      throw Cancelled();
    }
    Job job = *std::exchange(job_, {});
    lock.unlock();
    perform(std::move(job));
  }
}

Json Runner::cell_status(size_t cell) const {
  const Debugger::CellRuns& runs = debugger_->runs(cell);
  Json status = ValueView(secrets_).outline(debugger_->value(cell));
  status.add("runs", runs.count);
  status.add("seconds", runs.seconds);
  status.add("stamp", runs.stamp);
  return status;
}

void Runner::publish_values() {
  has_unpublished_rounds_ = false;
  std::map<std::string, Json> cells;
  Json variables = Json::list();
  Json loops = Json::list();
  Json result_key;
  if (debugger_ && debugger_->is_loaded()) {
    for (size_t cell = 0; cell < keys_.size(); ++cell) {
      const CellKind kind = debugger_->grid()[cell].kind;
      if (kind == CellKind::Comment || kind == CellKind::CommentBlock) continue;
      if (debugger_->runs(cell).stamp > 0 || !debugger_->value(cell).is_null())
        cells[keys_[cell]] = cell_status(cell);
    }
    const Environment& environment = debugger_->environment();
    for (const Variables* some : {&environment.variables, &std::as_const(environment.workspace.globals)}) {
      for (const auto& [name, value] : some->entries()) {
        Json variable = ValueView(secrets_).outline(value);
        variable.add("name", name.text());
        variables.push_back(std::move(variable));
      }
    }
    for (const auto& [cell, number] : environment.rounds)
      loops.push_back(Json::object({{"cell", keys_[cell]}, {"round", number}}));
    if (debugger_->result_cell()) result_key = keys_[*debugger_->result_cell()];
  }
  const Lock lock(mutex_);
  cells_ = std::move(cells);
  variables_ = std::move(variables);
  loops_ = std::move(loops);
  result_key_ = std::move(result_key);
  ++serial_;
}

}  // namespace spl::studio
