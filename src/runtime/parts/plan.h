// A plan tells another process how to make a cursor again: which cells to run, with which values and which
// snapshots. So every step of a cursor can run there, and none needs a form as data.
#pragma once

#include "exec/drain_hook.h"
#include "expr/environment.h"
#include "runtime/configuration.h"
#include "runtime/parts/pinned_files.h"
#include "storage/pins.h"

namespace spl::parts {

// What a cell or variable holds.
struct Binding {
  static constexpr uint32_t kVariable = UINT32_MAX;

  uint32_t cell = kVariable;
  std::string name;
  Value value;
  uint32_t handle = 0;  // If it holds a handle, in place of `value`: its number, from 1.

  [[nodiscard]] bool is_at(const Binding& other) const { return cell == other.cell && name == other.name; }
  // Null for a variable that does not exist.
  [[nodiscard]] Value* find_in(Environment& environment) const {
    return cell == kVariable ? environment.find_variable(Symbol(name)) : &environment.cell(cell);
  }
};

// One time that a cell ran.
struct CellRun {
  enum class Action : uint8_t {
    Evaluate,
    Branch,  // Of the `cursor` statement: its output is a new channel of its first input.
    Drain,   // The end of that statement.
    Export,  // Only the cell's exported_operand(), which is then read if it is a cursor.
  };

  uint32_t cell = 0;
  Action action = Action::Evaluate;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;  // The handles that it made.
  Vector<Environment::Round> rounds;
  Roots roots;
};

// How much of a stream runs in the parts.
struct Cut {
  static Cut of(const Drain& drain);

  size_t steps = 0;
  bool gives_rows = false;
  std::vector<Gatherer*> gatherers;
};

struct Plan {
  // Gives `pins` the tables in memory that it refers to.
  [[nodiscard]] storage::ByteWriter pack(storage::Pins& pins) const;
  static Plan unpack(std::string_view bytes, storage::Pins& pins, CycleCollector& cycles);

  std::string script_name;
  std::string script;
  bool has_placeholders = false;
  Configuration configuration;  // The main path, and how text is read. No data source leaves the driver.
  std::vector<CellRun> runs;
  uint32_t earlier_drains = 0;  // In the last run.
  uint32_t parts = 0;
  // To check that it has come out the same.
  uint64_t rows = 0;
  uint64_t steps = 0;
};

}  // namespace spl::parts
