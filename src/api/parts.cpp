// The C API's plans in parts.
#include "api/handles.h"
#include "connectors/arrow/arrow_columns.h"
#include "runtime/parts/driver.h"
#include "runtime/parts/tasks.h"

using namespace spl;
using namespace spl::api;

namespace {

parts::Distributor::Pieces pieces_from(const spl_distributor& host, std::string_view plan, uint32_t count) {
  const auto stream = std::make_shared<ArrowArrayStream>();
  const Failure failure(host.run(host.context, plan.data(), plan.size(), count, stream.get()));
  if (failure) throw Error(failure->message);
  return
      [reader = std::make_shared<ArrowStreamReader>(*stream)](Services& services) -> std::optional<Column> {
        const std::shared_ptr<ArrowData> batch = reader->next();
        if (!batch) return std::nullopt;
        return from_arrow(reader->type(), batch->array, TimestampWarnings(services, "a piece"));
      };
}

template <class Task>
spl_error* replaying(const spl_task* task, spl_value** result, Task work) {
  return giving(result, [&] {
    parts::Replay replay(bytes_at(given(task).plan, task->plan_size), thread_count(task->threads),
                         task->cancel != nullptr ? task->cancel->cancel_switch.get() : nullptr);
    return HostValue::taken_from(work(replay));
  });
}

}  // namespace

spl_error* spl_run_in_parts(const spl_script* script, const spl_argument* arguments, size_t count,
                            spl_cancel* cancel, const spl_distributor* distributor, spl_value** result,
                            spl_value** profile) {
  return guarded([&] {
    const spl_distributor& host = given(distributor);
    spl_value*& result_place = given(result);
    spl_value*& profile_place = given(profile);
    if (host.run == nullptr || host.rows_per_part == 0)
      throw UsageError("a distributor needs `run` and `rows_per_part`");
    const parts::Distributor own{std::max<uint64_t>(host.least_rows, 1), host.rows_per_part, host.least_parts,
                                 std::bind_front(pieces_from, host)};
    Engine::Outcome outcome = run(given(script), arguments, count, cancel, &own);
    auto table = std::make_unique<spl_value>(std::move(outcome.profile));
    result_place = new spl_value(std::move(outcome.result), outcome.is_several);
    profile_place = table.release();
  });
}

spl_error* spl_run_part(const spl_task* task, uint32_t part, spl_value** pieces) {
  return replaying(task, pieces, [&](parts::Replay& replay) { return parts::run_part(replay, part); });
}

spl_error* spl_combine_pieces(const spl_task* task, const spl_value* pieces, spl_value** fewer) {
  return replaying(task, fewer, [&](parts::Replay& replay) {
    if (given(pieces).schema() == nullptr) throw UsageError("the pieces must be a table");
    return parts::combine_pieces(replay, pieces->value().as_sequence().members());
  });
}

spl_error* spl_read_part(const spl_task* task, uint32_t part, spl_value** rows) {
  return replaying(task, rows, [&](parts::Replay& replay) { return parts::read_part(replay, part); });
}
