#include "runtime/parts/driver.h"

#include "exec/cursor.h"
#include "exec/scan/table_scan.h"
#include "expr/field_list.h"
#include "runtime/monitor.h"
#include "runtime/parts/arrivals.h"

namespace spl::parts {
namespace {

// As on one machine, a later step outranks an earlier one, and then a later row.
void set_variables(std::span<const Piece> reports, size_t steps, Environment& environment) {
  for (int64_t step = 0; std::cmp_less(step, steps); ++step) {
    for (const Piece& report : reports) {
      const Column& assigned = report.columns[Piece::kVariables];
      for (size_t i = 0; i < assigned.size(); i += 3) {
        if (assigned.get(i).as_integer() == step)
          environment.set_variable(Symbol(assigned.get(i + 1).as_text()), assigned.get(i + 2));
      }
    }
  }
}

}  // namespace

void Driver::attend(Session& session, PinnedFiles& files, Distributor distributor, Plan common) {
  Workspace& workspace = session.workspace();
  session_ = &session;
  files_ = &files;
  distributor_ = std::move(distributor);
  common_ = std::move(common);
  recorder_.emplace(workspace, files);
  workspace.state<DrainHook>().around = std::bind_front(&Driver::around_drain, this);
  auto& monitor = workspace.state<Monitor>();
  monitor.profiles = true;
  monitor.around_step = [this, &workspace](Environment& environment, size_t cell, bool ends_block,
                                           const std::function<void()>& step) {
    const auto pulled = [&] { return workspace.services.counters.rows_read - drained_rows_; };
    const uint64_t before = pulled();
    recorder_->around_step(environment, cell, ends_block, step);
    if (const uint64_t rows = pulled() - before; rows > 0 && !is_draining_) {
      drained_rows_ += rows;
      add({environment.host().grid().address(cell).name(), "it reads a cursor piece by piece", 0,
           static_cast<int64_t>(rows)});
    }
  };
}

void Driver::add(Line line) {
  const auto same = std::ranges::find_if(
      lines_, [&](const Line& other) { return other.cell == line.cell && other.reason == line.reason; });
  if (same == lines_.end()) return lines_.push_back(std::move(line));
  same->parts += line.parts;
  same->rows += line.rows;
  same->bytes += line.bytes;
}

std::string Driver::obstacle_to(const Drain& drain) const {
  const std::optional<uint64_t> rows = scanned_rows(drain.feed);
  if (!rows) return "its cursor does not start with a scan of one stored table";
  if (*rows < distributor_.least_rows) return "the table is small";
  if (!drain.is_unread) return "its cursor has been read in part";
  if (drain.is_alone) return "a step of its cursor changes something, or must see the rows one by one";
  return "";
}

std::string Driver::distribute(const Drain& drain, uint32_t earlier_drains, Line& line) {
  constexpr uint64_t kMostParts = 1 << 20;
  Workspace& workspace = session_->workspace();
  const Cut cut = Cut::of(drain);
  Plan plan = common_;
  plan.earlier_drains = earlier_drains;
  plan.rows = *scanned_rows(drain.feed);
  plan.steps = cut.steps;
  plan.parts = static_cast<uint32_t>(std::min(
      std::max<uint64_t>({distributor_.least_parts, (plan.rows - 1) / distributor_.rows_per_part + 1, 1}),
      kMostParts));
  storage::Pins pins;
  storage::ByteWriter bytes;
  try {
    plan.runs = recorder_->runs_so_far(drain);
    bytes = plan.pack(pins);
  } catch (const Error& obstacle) {
    return obstacle.cause;
  }

  Arrivals arrivals(
      workspace.services,
      distributor_.run({reinterpret_cast<const char*>(bytes.bytes().data()), bytes.size()}, plan.parts), pins,
      cut.gatherers);
  const std::vector<Piece> reports = arrivals.read_reports(plan.parts);
  // The parts open files by name. Only this process still has the old one.
  for (const CellRun& run : plan.runs) {
    if (const std::string path = files_->replaced_among(run.roots); !path.empty())
      return path + " was replaced meanwhile";
  }
  for (const Piece& report : reports) {
    if (report.columns[Piece::kObstacle].size() == 0) continue;
    std::string obstacle(report.columns[Piece::kObstacle].get(0).as_text());
    if (report.columns[Piece::kFailure].size() > 0)
      workspace.services.warn("the driver reads it all, as " + obstacle);
    return obstacle;
  }
  recorder_->now.has_read_elsewhere = true;
  for (const Piece& report : reports) {
    const Column& warnings = report.columns[Piece::kWarnings];
    for (size_t i = 0; i < warnings.size(); ++i)
      workspace.services.warn(std::string(warnings.get(i).as_text()));
    if (const Column& failure = report.columns[Piece::kFailure]; failure.size() > 0) throw error_in(failure);
  }
  run_in_parallel(workspace.services, arrivals, FieldSet::all(), std::span(drain.steps).subspan(cut.steps),
                  drain.next_morsel, cut.gives_rows ? affordable_threads(workspace.services) : 1);
  set_variables(reports, cut.steps, *recorder_->now.environment);
  line.parts = plan.parts;
  line.bytes = static_cast<int64_t>(arrivals.bytes());
  return "";
}

void Driver::around_drain(const Drain& drain, const std::function<void()>& read_here) {
  if (is_draining_.exchange(true)) return read_here();
  const std::atomic<uint64_t>& rows_read = session_->counters().rows_read;
  const uint64_t before = rows_read;
  const std::shared_ptr<void> done(nullptr, [&](void*) {
    drained_rows_ += rows_read - before;
    is_draining_ = false;
  });
  Line line{session_->current_cell().value_or(CellAddress()).name(), obstacle_to(drain)};
  const uint32_t earlier_drains = recorder_->now.drains++;
  if (line.reason.empty()) line.reason = distribute(drain, earlier_drains, line);
  if (!line.reason.empty()) read_here();
  line.rows = static_cast<int64_t>(scanned_rows(drain.feed).value_or(rows_read - before));
  add(std::move(line));
}

Value Driver::report(const Value& result) {
  Workspace& workspace = session_->workspace();
  workspace.state<DrainHook>().around = nullptr;
  workspace.state<Monitor>().around_step = nullptr;
  if (result.as_object<Cursor>() != nullptr) add({"", "the result is a cursor, which its reader draws on"});
  std::vector<Symbol> names;
  for (const char* name : {"cell", "rows", "parts", "bytes", "reason"}) names.emplace_back(name);
  std::vector<Column> columns(names.size());
  for (const Line& line : lines_) {
    const std::array row{Value(line.cell), Value(line.rows), Value(line.parts), Value(line.bytes),
                         line.reason.empty() ? Value() : Value(line.reason)};
    for (size_t field = 0; field < row.size(); ++field) columns[field].push_back(row[field]);
  }
  return table_of(store_of(make<Schema>(names), std::move(columns), lines_.size()));
}

}  // namespace spl::parts
