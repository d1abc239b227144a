// A script, ready to run. Its cells are bound when they first run, and then serve every run and call.
#pragma once

#include <unordered_map>

#include "expr/binder.h"
#include "runtime/hot_cells.h"

namespace spl {

struct Monitor;

class Script final : public Host {
 public:
  // A cell's expression, or a statement's operands.
  struct Code {
    ArgumentTree<NodeRef> operands;
    const Node* lone = nullptr;  // The only operand, if there is just one.

    [[nodiscard]] const Node* slot(size_t section, size_t item, size_t index = 0) const;
    [[nodiscard]] size_t count() const { return operands.empty() ? 0 : operands[0].size(); }
  };
  struct Subroutine {
    size_t cell;
    std::vector<Symbol> parameters;
  };

  Script(Workspace& workspace, Grid grid, std::string name);
  // Reads the file. Errors name it.
  static Ref<Script> load(Workspace& workspace, const std::string& path);

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const Grid& grid() const override { return grid_; }
  [[nodiscard]] bool defines(Symbol name) const override;
  Value call(Symbol name, std::span<const Value> arguments, Environment& caller, bool in_place) override;
  Value call(size_t cell, std::span<const Value> arguments, Environment& caller, bool in_place) override;

  // Takes a grid that has the same cells and then more rows. Requires: no cell is running.
  void extend(Grid grid);
  // What a cell holds before the script runs.
  [[nodiscard]] Value initial_value(size_t cell) const;
  // Constant cells have their values, and parameters theirs: `arguments` in order, and then the defaults.
  [[nodiscard]] Ref<Environment> start(std::span<const Value> arguments);
  // The private cells and variables of a call of the subroutine at `cell`.
  [[nodiscard]] Ref<Environment> enter(size_t cell, std::span<const Value> arguments, Environment& caller);
  // Code with a macro is bound afresh each time, into `scratch`.
  const Code& code(size_t cell, Environment& environment, Code& scratch) {
    return code_[cell] ? *code_[cell] : bind_cell(cell, environment, scratch);
  }
  // Binds text as the cell's own, with no macro expanded.
  [[nodiscard]] Code bind_text(size_t cell, std::string text);

  // Code::lone of a cell that is bound for good. Otherwise null.
  [[nodiscard]] const Node* lone_operand(size_t cell) const { return lone_operands_[cell]; }
  // The `else` or `else if` that follows when this cell's condition fails, or zero if none does.
  [[nodiscard]] size_t otherwise(size_t cell) {
    if (otherwise_[cell] == kUnknown) otherwise_[cell] = static_cast<uint32_t>(find_otherwise(cell));
    return otherwise_[cell];
  }
  // The `iff` that takes this cell's value too.
  [[nodiscard]] std::optional<size_t> iff_of(size_t cell) const {
    return iff_of_[cell] != kUnknown ? std::optional<size_t>(iff_of_[cell]) : std::nullopt;
  }
  // The cell in the same column, if it is the first code after this one's block.
  [[nodiscard]] std::optional<size_t> sibling_below(size_t cell) const;
  // The first cell from `cell` on that does something when it runs.
  [[nodiscard]] size_t next_code(size_t cell) const { return next_code_[cell]; }
  // The same when no condition has just failed, so that an `else` is passed over.
  [[nodiscard]] uint32_t after_alternatives(size_t cell) const;
  // The first cell after the block.
  [[nodiscard]] size_t block_end(size_t cell) const {
    return size_t{grid_[cell].block_end} * grid_.columns();
  }
  // In [begin, end), outside the subroutines that start there.
  [[nodiscard]] std::optional<size_t> last_calculation_cell(size_t begin, size_t end) const;
  [[nodiscard]] const std::vector<std::pair<Symbol, Subroutine>>& subroutines() const { return subroutines_; }
  // Says that the error arose in this cell, unless it has a place already.
  void locate(Error& error, size_t cell) const;

  HotCells hot_cells;
  bool has_placeholders = false;  // As in BindContext. Set it before any cell runs.
  Monitor* monitor = nullptr;     // Set for the script that the session was asked to run.

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  const Code& bind_cell(size_t cell, Environment& environment, Code& scratch);
  [[nodiscard]] std::string expanded(size_t cell, std::string text, Environment& environment);
  [[nodiscard]] Ref<Origin> origin_of(size_t cell, std::string text) const;
  [[nodiscard]] size_t find_otherwise(size_t cell) const;
  void declare_iff(size_t cell);
  void declare_subroutine(size_t cell);
  Ref<Environment> enter(const Subroutine& subroutine, std::span<const Value> arguments, Environment& caller,
                         bool in_place);
  Value run_subroutine(const Subroutine& subroutine, std::span<const Value> arguments, Environment& caller,
                       bool in_place);

  Workspace& workspace_;
  Grid grid_;
  std::string name_;
  std::vector<std::unique_ptr<Code>> code_;
  std::vector<const Node*> lone_operands_;
  std::vector<uint32_t> next_code_;
  std::vector<uint32_t> iff_of_;
  std::vector<uint32_t> otherwise_;         // Each is kUnknown until it is needed.
  std::vector<Variables> spare_variables_;  // Empty, but with the room that earlier calls needed.
  std::vector<std::pair<Symbol, Subroutine>> subroutines_;
};

// The path of a script that is named as in `call`: from the main path, the configured folders or the host
// program, and with the extension optional. If there is no such file, the path that its name means.
std::string find_script(Workspace& workspace, std::string_view name);
// No more of the file than Grid::parse needs to refuse it.
std::string read_script_bytes(FileSystem& files, const std::string& path);
// Errors name the script.
Grid parse_script(std::string_view bytes, const std::string& name);

// Functions that `register` and `call@f` have made known to the whole session.
struct RegisteredFunctions final : Workspace::State {
  using Body = std::function<Value(std::span<const Value> arguments)>;
  std::unordered_map<std::string, Body> bodies;
};

}  // namespace spl
