#include "runtime/parts/replay.h"

#include "exec/channel.h"
#include "exec/scan/table_scan.h"
#include "expr/call.h"
#include "runtime/parts/cell_facts.h"

namespace spl::parts {
namespace {

// Not an Error, so that nothing in the cell can catch it.
struct WorkDone {};

}  // namespace

Replay::Replay(std::string_view plan, size_t threads, CancelSwitch* stop)
    : stop_(stop), plan_(Plan::unpack(plan, pins_, cycles_)), plan_pins_(pins_.size()) {
  session_.emplace(SessionOptions{.threads = threads,
                                  .files = &files_,
                                  .warn = [this](std::string_view text) { warnings.push_back(Value(text)); },
                                  .configuration = plan_.configuration});
  if (stop_ != nullptr) stop_->attach(session_->cancel_token());
}

Replay::~Replay() {
  if (stop_ != nullptr) stop_->detach(session_->cancel_token());
}

void Replay::run_cell(const CellRun& run, Script& script, Environment& environment) {
  files_.hold_to(run.roots);
  environment.variables = {};
  environment.rounds = run.rounds;
  for (const Binding& input : run.inputs) {
    const Value& value = input.handle > 0 ? handles_.at(input.handle) : input.value;
    if (input.cell == Binding::kVariable) {
      environment.variables.set(Symbol(input.name), value);
    } else {
      environment.cell(input.cell) = value;
    }
  }
  Script::Code scratch;
  Frame frame{environment};
  if (run.action == CellRun::Action::Export) {
    const Value rows = value_of(exported_operand(script.code(run.cell, environment, scratch)), frame);
    cursor_of(environment.workspace, rows)->drain(ordered_consumer(FieldSet::all(), [](const Batch&) {}), "");
  } else if (run.action == CellRun::Action::Evaluate) {
    const Script::Code& code = script.code(run.cell, environment, scratch);
    for (size_t item = 0; item < code.count(); ++item)
      environment.cell(run.cell) = value_of(code.slot(0, item), frame);
  } else {
    const Ref<Cursor> cursor = cursor_of(environment.workspace, handles_.at(run.inputs[0].handle));
    if (run.action == CellRun::Action::Drain) return cursor->drain({}, "");
    environment.cell(run.cell) = Value(branch_of(*cursor));
  }
  for (const Binding& output : run.outputs) {
    if (const Value* made = output.find_in(environment)) handles_[output.handle] = *made;
  }
}

void Replay::run(const std::function<void(const Drain&, const Cut&, Environment&)>& work) {
  Workspace& workspace = session_->workspace();
  const std::lock_guard turn(workspace.turn);
  const auto script =
      make<Script>(workspace, parse_script(plan_.script, plan_.script_name), plan_.script_name);
  script->has_placeholders = plan_.has_placeholders;
  const Ref<Environment> environment = script->start({});
  std::atomic<bool> is_draining = false;
  uint32_t drains = 0;
  const auto around = [&](const Drain& drain, const std::function<void()>& read_here) {
    if (is_draining.exchange(true)) return read_here();
    if (drains++ < plan_.earlier_drains) {
      read_here();
      is_draining = false;
      return;
    }
    const Cut cut = Cut::of(drain);
    if (scanned_rows(drain.feed) != plan_.rows || cut.steps != plan_.steps)
      fail_internal("a plan came out otherwise");
    warnings = {};  // The driver has given these itself.
    work(drain, cut, *environment);
    throw WorkDone();
  };
  for (const CellRun& run : plan_.runs) {
    if (&run == &plan_.runs.back()) workspace.state<DrainHook>().around = around;
    try {
      run_cell(run, *script, *environment);
    } catch (const WorkDone&) {
      return;
    } catch (Error& error) {
      script->locate(error, run.cell);
      throw;
    }
  }
  fail_internal("a plan read no cursor");
}

}  // namespace spl::parts
