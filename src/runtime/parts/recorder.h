// Notes, as a script runs, which cells made each file, table, cursor and channel, so that a plan can make
// them again. What it does not see done to a cursor, as by a macro, shows in that cursor's steps or in
// its having been read, and such a cursor gets no plan.
#pragma once

#include <thread>

#include "data/mirror.h"
#include "runtime/parts/cell_facts.h"

namespace spl::parts {

class Recorder {
 public:
  Recorder(Workspace& workspace, PinnedFiles& files) : workspace_(workspace), files_(files) {}

  // As Monitor::around_step.
  void around_step(Environment& environment, size_t cell, bool ends_block, const std::function<void()>& step);
  // The runs that lead up to this drain. Throws an Error whose cause says why there are none.
  [[nodiscard]] std::vector<CellRun> runs_so_far(const Drain& drain);

  // The innermost step under way.
  struct Position {
    Environment* environment = nullptr;
    size_t cell = 0;
    // Whoever reads a cursor says so in these two.
    uint32_t drains = 0;
    bool has_read_elsewhere = false;
  };
  Position now;

 private:
  struct Run {
    CellRun run;
    const Environment* of_steps = nullptr;  // Where any steps that it attached read their variables.
    std::vector<std::shared_ptr<File>> files;
    // Twins of its inputs, which show whether those have changed since.
    CycleCollector cycles;
    Mirror watch{nullptr, &cycles, [](const Value&) { return Value(); }};
  };
  // How a handle came to be. Cursors and channels that have met share one.
  struct History {
    std::map<uint64_t, std::shared_ptr<Run>> runs;
    std::string obstacle;
  };
  struct Known {
    Value handle;
    uint32_t number;
    std::shared_ptr<History> history;
    const Shape* shape = nullptr;  // Of a pipeline. It moves when a step is attached.
  };
  struct Step {
    std::shared_ptr<Run> run;
    History history;
    std::vector<std::shared_ptr<History>> joined;
    uint64_t rows_before;
    size_t new_tables_before;
  };

  const CellFacts& facts_of(Environment& environment, size_t cell);
  void begin(Environment& environment, size_t cell, bool ends_block);
  void take_input(Binding& input);
  void take_inputs_of_earlier_steps(Environment& environment);
  void find_obstacles();
  void end(Environment& environment, bool has_failed);
  void add_output(Environment& environment, Binding place, const std::shared_ptr<History>& history);
  [[nodiscard]] std::string said_of(size_t cell, std::string_view obstacle) const;

  Workspace& workspace_;
  PinnedFiles& files_;
  std::thread::id thread_ = std::this_thread::get_id();  // Those of a fork take turns in mid-step.
  std::unordered_map<size_t, CellFacts> facts_;
  std::unordered_map<const Counted*, Known> known_;
  std::optional<Binding> branched_;  // The cursor of the last `cursor` statement.
  std::optional<Step> step_;
  uint64_t run_count_ = 0;
  uint32_t handle_count_ = 0;
};

}  // namespace spl::parts
