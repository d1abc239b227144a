// The public API: what the `spl` command, and every other front end, uses to run scripts.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/services.h"
#include "data/stream.h"
#include "runtime/configuration.h"
#include "syntax/grid.h"

namespace spl {

class Cursor;
class Script;
class Workspace;

namespace database {
class Connection;
}

struct SessionOptions {
  size_t threads = 0;       // Zero for the cores that the process may use.
  std::string temp_folder;  // Empty for the system's.
  std::string main_path;    // Where relative paths start. Empty for the current folder.
  FileSystem* files = &local_file_system();
  // Gets what output() prints, line ends included.
  std::function<void(std::string_view)> print = [](std::string_view) {};
  // Gets each distinct warning once, led by the script and cell. Calls never overlap.
  std::function<void(std::string_view)> warn = [](std::string_view) {};
  bool profile = false;
  bool gathers_results = false;  // Of several `return` cells: see Interpreter::run_for_results().
  Configuration configuration;   // The two folders above outrank its own.

  // Results never depend on these. Tests set them to reach every path with little data.
  bool value_by_value = false;  // Evaluate every expression one row at a time.
  size_t batch_rows = 0;        // A power of two up to 8,192. Zero for the default.
  size_t morsel_rows = 0;       // What a worker takes of a sequence at a time. Zero for the default.
};

struct ScriptArgument {
  std::string name;  // Empty to take the next parameter.
  Value value;
};

// A call that does not fit the script: an unknown parameter or cell, or too many values.
struct UsageError : Error {
  using Error::Error;
};

struct CellProfile {
  std::string cell;
  std::string text;
  uint64_t runs = 0;
  double seconds = 0;
  double best_seconds = 0;  // Of one run.
  uint64_t rows = 0;        // Read from sources, or else the length of the cell's value.
  uint64_t bytes_read = 0;
  uint64_t blocks_skipped = 0;
};

// Runs one script at a time, on the calling thread and its workers. Destroy its values before it.
// Failures are an Error, which names the script and cell, or Cancelled.
class Session {
 public:
  explicit Session(SessionOptions options);
  // Discards the files that were created and never closed, unless finish() was called.
  ~Session();

  // Returns the script's result or, if `result_cell` is given, that cell's value after the run.
  // `name` is for messages.
  Value run(Grid grid, const std::string& name, const std::vector<ScriptArgument>& arguments = {},
            std::string_view result_cell = {});

  // The same for a script that is bound to this session's workspace, and may have run before. If it has
  // placeholders, arguments that fill no parameter become variables.
  Value run(Script& script, const std::vector<ScriptArgument>& arguments, std::string_view result_cell = {});
  // Whether the last run gave the sequence of several results.
  [[nodiscard]] bool gave_several() const;
  // Up to `count` more rows, as a table or sequence that may be empty. It reads ahead on all the threads.
  Value fetch(Cursor& cursor, size_t count);
  // Leaves nothing of the last run but its `env` values. Call configure_run() before the next.
  void forget_run();
  void configure_run();
  [[nodiscard]] Workspace& workspace();

  // In place of run(): makes `text` the next cell of a script with one column, runs it, and gives its value.
  // A cell that fails stays blank or null. A new table appears after its first good append.
  Value enter(std::string_view text);
  [[nodiscard]] size_t entered_cells() const;
  // The variables that entered cells can see.
  [[nodiscard]] std::vector<std::string> variable_names() const;
  // Lets the session work again after it was cancelled.
  void resume();

  // If `value` is a cursor, gives its remaining rows to `take`, in order and with every row active, and
  // returns true. A cursor of records that has no rows gives one empty batch, if it knows its fields.
  bool stream(const Value& value, const std::function<void(const Column& members)>& take);

  // A new connection to a configured data source. Destroy it before the session.
  [[nodiscard]] std::shared_ptr<database::Connection> connect(std::string_view source);

  // Says that all went well: tables that the script created and left open now appear.
  void finish();

  // The cells that ran, in grid order. Empty unless SessionOptions::profile is set.
  [[nodiscard]] std::vector<CellProfile> profile() const;

  // Other threads and signal handlers may use these.
  [[nodiscard]] CancelToken& cancel_token();
  [[nodiscard]] const Counters& counters() const;
  // The address of the cell that is running, if any.
  [[nodiscard]] std::optional<CellAddress> current_cell() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spl
