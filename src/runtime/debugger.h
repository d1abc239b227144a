// Runs a script under watch: whole or a cell at a time, with breakpoints and steps. The cells keep their
// values after a run, and through changes to the script. Use it on one thread at a time.
#pragma once

#include <chrono>

#include "runtime/script.h"
#include "runtime/session.h"

namespace spl {

class Debugger {
 public:
  // How far to go before the next pause, if no breakpoint comes first.
  enum class Pace : uint8_t {
    Run,
    StepOver,  // To the next cell, leaving calls unseen.
    StepInto,
    StepOut,  // Out of the innermost loop or subroutine.
  };

  // It is called on the thread that runs statements, when values may be read.
  struct Observer {
    virtual ~Observer() = default;
    virtual void before_cell(size_t cell) = 0;
    // The run goes on, with this cell, when it returns.
    virtual Pace paused(size_t cell) = 0;
    virtual void after_cell(size_t cell) = 0;
  };

  struct CellRuns {
    uint64_t count = 0;
    double seconds = 0;  // Without pauses.
    uint64_t stamp = 0;  // Which run() or run_cell() they were part of. Later ones have higher stamps.
  };

  // Both outlive it.
  Debugger(Session& session, Observer& observer);
  ~Debugger();
  Debugger(const Debugger&) = delete;
  Debugger& operator=(const Debugger&) = delete;

  // Takes a script, or a new version of it. `earlier` says which cell of the last version stood at an
  // address. Requires: nothing is running.
  void load(Grid grid, const std::string& name, const std::vector<ScriptArgument>& arguments,
            const std::function<std::optional<size_t>(CellAddress)>& earlier);

  // From the first cell. With a `target`, it pauses once that cell has run or been passed.
  void run(Pace pace, std::optional<size_t> target = {});
  // The cell and its block, on the values that are there, with no pause. It may be called in a pause.
  void run_cell(size_t cell);
  // Subroutines that `work` calls, as reading a cursor may, neither pause nor count as having run.
  void unwatched(const std::function<void()>& work);
  void set_target(size_t cell) { target_ = cell; }
  void pause_soon() { pace_ = Pace::StepInto; }
  void set_breakpoints(const std::vector<size_t>& cells);
  // An `else`, for one, is no step of its own.
  static bool can_pause_at(CellKind kind);

  [[nodiscard]] bool is_loaded() const { return bool(script_); }
  [[nodiscard]] const Grid& grid() const { return script_->grid(); }
  // In a subroutine, that of its latest call.
  [[nodiscard]] const Value& value(size_t cell) const;
  [[nodiscard]] const CellRuns& runs(size_t cell) const { return runs_[cell]; }
  // Its variables and loops are those of the paused cell, if there is one.
  [[nodiscard]] Environment& environment() const { return paused_in_ != nullptr ? *paused_in_ : *root_; }
  // The cell that gave the result of a run that ended well.
  [[nodiscard]] std::optional<size_t> result_cell() const { return result_cell_; }

 private:
  using Clock = std::chrono::steady_clock;

  void step(Environment& environment, size_t cell, bool ends_block, const std::function<void()>& work);
  [[nodiscard]] bool pauses_at(size_t cell, const Environment& environment) const;
  void pause(size_t cell, Environment& environment);
  void run_range(Environment& environment, size_t begin, size_t end);
  [[nodiscard]] size_t statement_end(size_t cell) const;
  [[nodiscard]] Environment& environment_of(size_t cell) const;

  Workspace& workspace_;
  Observer& observer_;
  Ref<Script> script_;
  Ref<Environment> root_;
  std::vector<ScriptArgument> parameters_;  // As they were loaded.
  // For each cell, the `func` or `fork` whose calls have their own copy of it.
  std::vector<std::optional<size_t>> owners_;
  std::vector<Ref<Environment>> latest_calls_;  // By owner.
  std::vector<CellRuns> runs_;
  std::vector<bool> breakpoints_;
  uint64_t stamp_ = 0;
  std::optional<size_t> last_cell_;  // The last to end.
  std::optional<size_t> result_cell_;

  bool is_watching_ = true;
  bool may_pause_ = false;
  Pace pace_ = Pace::Run;
  std::optional<size_t> target_;
  Environment* paused_in_ = nullptr;
  // Of the last pause.
  size_t depth_ = 0;
  size_t loops_ = 0;
  Clock::duration paused_time_{};
};

}  // namespace spl
