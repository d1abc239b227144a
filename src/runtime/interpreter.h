// Runs the statements of a script or a block, one cell at a time, from an explicit position.
#pragma once

#include "runtime/monitor.h"
#include "runtime/rounds.h"

namespace spl {

// `end` with no message: the script stops, and all is well.
struct ScriptEnded {};

// `end` with a message. No `try` catches it.
struct FatalError : Error {
  using Error::Error;
};

class Interpreter {
 public:
  // Of the cells [begin, end).
  Interpreter(Script& script, Environment& environment, size_t begin, size_t end);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Runs up to the next `return` and gives its value, or to the end and gives nothing.
  std::optional<Value> next_result();
  // The first `return`, or else the value of the last calculation cell.
  Value run();
  // The same, but it goes on for as long as another `return` follows in the same block, and gathers them all.
  // So a `return` that guards the rest of a script still ends it.
  Value run_for_results();
  // The value of the last calculation cell that ran.
  Value run_for_last_calculation();
  // Whether the result is the sequence of several.
  [[nodiscard]] bool gave_several() const { return gave_several_; }

 private:
  // A `for`, `try` or `cursor` statement whose block is running.
  struct OpenBlock {
    CellKind kind;
    size_t cell;
    size_t end;
    Rounds rounds;
    Value cursor;
    size_t first_branch = 0;  // The cell that began a chain of `cursor` blocks.
  };

  // Up to a `return`, or to the end.
  void run_cells();
  // As far as they go, through the rounds of the innermost loop too.
  void run_hot_cells();
  // Runs one cell, or the end of one block.
  void step(bool ends_block);
  void profiled_step(bool ends_block);
  // The statements that step() leaves.
  void execute(size_t cell, const Cell& source);
  void branch(size_t cell);
  void begin_round();
  void end_block();
  void close_block();
  void leave_loop(const Script::Code& code, bool continues);
  void jump(const Script::Code& code);
  void clear(const Script::Code& code);
  void begin_branch(size_t cell, const Script::Code& code, Value cursor, size_t first_branch);
  void end_branch();
  bool recover(const Error& error);
  [[nodiscard]] Value last_calculation_value() const;
  [[nodiscard]] Value values_of(const Script::Code& code);
  [[nodiscard]] Value value_of(size_t cell);

  Script& script_;
  Environment& environment_;
  Frame frame_;
  Monitor* monitor_;
  bool uses_hot_cells_;
  size_t begin_;
  size_t end_;
  size_t position_;
  size_t current_;
  Vector<OpenBlock> blocks_;
  std::optional<Value> result_;
  size_t returned_at_ = 0;
  bool gave_several_ = false;
  std::optional<size_t> last_calculation_;
};

}  // namespace spl
