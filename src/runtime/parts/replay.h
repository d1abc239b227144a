// Makes a plan's cursor again, in a session of its own that can change no file.
#pragma once

#include "base/cancel_switch.h"
#include "runtime/parts/plan.h"
#include "runtime/session.h"

namespace spl::parts {

class Replay {
 public:
  // `stop` may be null.
  Replay(std::string_view plan, size_t threads, CancelSwitch* stop);
  ~Replay();
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  // Runs the plan's cells until its cursor is about to be read, and then `work` in place of all the rest.
  void run(const std::function<void(const Drain&, const Cut&, Environment&)>& work);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Services& services() { return session_->workspace().services; }
  [[nodiscard]] storage::Pins& pins() { return pins_; }
  // Whether something that was packed refers to a table that the driver does not know.
  [[nodiscard]] bool has_pinned_more() { return pins_.size() > plan_pins_; }

  Column warnings;

 private:
  void run_cell(const CellRun& run, Script& script, Environment& environment);

  PinnedFiles files_;
  CancelSwitch* stop_;
  CycleCollector cycles_;
  storage::Pins pins_;
  Plan plan_;
  size_t plan_pins_;
  std::optional<Session> session_;
  std::unordered_map<uint32_t, Value> handles_;
};

}  // namespace spl::parts
