// Lets the layer above have a cursor's rows read in other processes, in place of this one's threads.
#pragma once

#include "exec/feed.h"
#include "exec/scheduler.h"

namespace spl {

// What keeps a step's results, as state that can be combined.
class Gatherer {
 public:
  using State = std::vector<Column>;  // A row for each group. The keys come first.

  [[nodiscard]] virtual size_t key_count() const = 0;
  // Before any rows: from now on it hands on its state whenever that grows large. Any thread may do so.
  virtual void divert(std::function<void(State)> take) = 0;
  // After the last row: it hands on the rest.
  virtual void flush_state() = 0;
  // In place of rows.
  virtual void add_state(const State& state) = 0;

 protected:
  ~Gatherer() = default;
};

// A cursor that is about to be read to its end.
struct Drain {
  Feed& feed;
  const FieldSet& wanted;
  std::vector<ScheduledStep> steps;
  size_t own_steps;  // The others are its consumer's.
  bool is_unread;
  bool is_alone;
  uint64_t& next_morsel;
};

struct DrainHook final : Workspace::State {
  // It calls `read_here`, or else sends all the rows through the steps itself.
  std::function<void(const Drain& drain, const std::function<void()>& read_here)> around;
};

}  // namespace spl
