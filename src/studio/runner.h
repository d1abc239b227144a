// Runs one of the page's scripts on a thread of its own, and keeps its values. Only that thread touches them:
// others post work to it, and read the status that it publishes.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "runtime/debugger.h"
#include "studio/json.h"
#include "studio/secrets.h"

namespace spl::studio {

// A script as the page sent it. Rows and columns have ids that they keep when they move, and a cell's key is
// "row:column" in those.
struct Program {
  std::string name;
  std::string text;
  std::vector<std::pair<std::string, std::string>> arguments;
  // Where these run out, a row's or column's id is its position.
  std::vector<size_t> row_ids;
  std::vector<size_t> column_ids;

  [[nodiscard]] std::string key_of(CellAddress address) const;
  bool operator==(const Program&) const = default;
};

struct Job {
  Program program;
  SessionOptions options;
  std::optional<CellAddress> only_cell;  // Without it, the run starts afresh.
  std::optional<CellAddress> target;
  Debugger::Pace pace = Debugger::Pace::Run;
};

class Runner final : Debugger::Observer {
 public:
  // What posted work may use.
  struct Bench {
    const Value& value;
    Workspace& workspace;
    const Secrets& secrets;
  };

  Runner();
  ~Runner() override;

  // It ends a paused run first, unless the job is one cell of the same program.
  void start(Job job);
  void resume(Debugger::Pace pace, std::optional<CellAddress> target);
  void pause();
  void stop();
  void set_breakpoints(std::vector<std::string> keys);
  // Stops it for good, and waits until its files and connections are closed.
  void close();

  // Waits a moment for a running script to pause or end.
  [[nodiscard]] Json status();
  // Gives `work` the value of `subject`: {cell: key} or {variable: name}. It gives null, having done nothing,
  // if a cell keeps the thread busy, and {askAgain} if something else does. Work that `is_glance` is
  // cancelled if it takes long.
  Json with_value(const Json& subject, const std::function<Json(const Bench&)>& work, bool is_glance = false);

 private:
  enum class State : uint8_t { Fresh, Running, Paused, Done, Failed, Stopped };
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  using Task = std::packaged_task<Json()>;

  void before_cell(size_t cell) override;
  Debugger::Pace paused(size_t cell) override;
  void after_cell(size_t cell) override;

  void serve();
  void run_tasks(Lock& lock);
  // Gives the state that it ends in.
  State perform(Job job);
  void open_session(SessionOptions options);
  void load(const Program& program);
  void warn_of_unrun_cells(size_t cell);
  void log(std::string_view kind, std::string_view text);
  void take_breakpoints();
  [[nodiscard]] std::optional<size_t> cell_at(std::optional<CellAddress> address) const;
  [[nodiscard]] Json cell_status(size_t cell) const;
  void publish_values();
  [[nodiscard]] Value value_of(const Json& subject) const;

  // The thread's own. It changes `session_`, `program_` and `keys_` only under the mutex.
  std::unique_ptr<Session> session_;
  std::unique_ptr<Debugger> debugger_;
  Program program_;
  std::vector<std::string> keys_;
  std::map<std::string, size_t> cells_by_key_;
  Secrets secrets_;
  bool has_unpublished_rounds_ = false;

  std::atomic<size_t> current_cell_ = SIZE_MAX;
  std::atomic<bool> wants_attention_ = false;  // Between two cells.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Job> job_;
  std::deque<Task*> tasks_;
  std::optional<std::pair<Debugger::Pace, std::optional<CellAddress>>> resumption_;
  std::vector<std::string> breakpoints_;
  bool wants_pause_ = false;
  bool wants_stop_ = false;
  bool wants_values_ = false;
  bool is_closed_ = false;

  State state_ = State::Fresh;
  uint64_t serial_ = 0;  // Rises whenever the values may have changed.
  std::map<std::string, Json> cells_;
  Json variables_;
  Json loops_;
  Json error_;
  Json result_key_;
  std::deque<Json> output_;
  Clock::time_point started_;
  double seconds_ = 0;  // Before `started_`.

  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace spl::studio
