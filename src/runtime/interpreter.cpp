#include "runtime/interpreter.h"

#include "data/value_text.h"
#include "exec/channel.h"
#include "runtime/fork.h"

namespace spl {
namespace {

size_t cell_named(const Node* node) {
  if (node == nullptr || !node->cell()) fail("this statement needs the name of a cell of the script");
  return *node->cell();
}

bool has_block(const Cell& cell) {
  using enum CellKind;
  constexpr std::array kMasters = {If, ElseIf, Else, For, Func, Try, Fork, Reduce, Cursor, CommentBlock};
  return cell.skips_block || std::ranges::count(kMasters, cell.kind) > 0;
}

// Whether a later `return` stands in the same block as this cell, and in no deeper one.
bool is_before_return(const Script& script, size_t cell) {
  const Grid& grid = script.grid();
  size_t next = script.next_code(cell + 1);
  while (next < grid.size() && grid[next].kind != CellKind::Return)
    next = script.next_code(has_block(grid[next]) ? script.block_end(next) : next + 1);
  if (next >= grid.size()) return false;
  for (size_t master = 0; master < cell; ++master) {
    if (has_block(grid[master]) && script.block_end(master) > cell && script.block_end(master) <= next)
      return false;
  }
  return true;
}

}  // namespace

Interpreter::Interpreter(Script& script, Environment& environment, size_t begin, size_t end)
    : script_(script),
      environment_(environment),
      frame_{environment},
      monitor_(script.monitor),
      uses_hot_cells_(!environment.workspace.value_by_value && (monitor_ == nullptr || !monitor_->profiles)),
      begin_(begin),
      end_(end),
      position_(begin),
      current_(begin) {}

Interpreter::~Interpreter() {
  while (!blocks_.empty()) close_block();
}

Value Interpreter::run() {
  std::optional<Value> result = next_result();
  return result ? std::move(*result) : last_calculation_value();
}

Value Interpreter::run_for_results() {
  std::optional<Value> result = next_result();
  if (!result) return last_calculation_value();
  if (!is_before_return(script_, returned_at_)) return std::move(*result);
  Column results;
  try {
    while (result) {
      std::exchange(gave_several_, false) ? results.append(result->as_sequence().members())
                                          : results.push_back(*result);
      result = is_before_return(script_, returned_at_) ? next_result() : std::nullopt;
    }
  } catch (const ScriptEnded&) {
    position_ = end_;  // The results so far stand.
  }
  gave_several_ = true;
  return sequence_of(std::move(results));
}

Value Interpreter::last_calculation_value() const {
  const std::optional<size_t> last = script_.last_calculation_cell(begin_, end_);
  return last ? environment_.cell(*last) : Value();
}

Value Interpreter::run_for_last_calculation() {
  std::optional<Value> result = next_result();
  return result ? std::move(*result) : last_calculation_ ? environment_.cell(*last_calculation_) : Value();
}

std::optional<Value> Interpreter::next_result() {
  while (true) {
    try {
      run_cells();
      return std::exchange(result_, std::nullopt);
    } catch (Error& error) {
      script_.locate(error, current_);
      if (!recover(error)) throw;
    }
  }
}

bool Interpreter::recover(const Error& error) {
  const bool is_tried = std::ranges::find(blocks_, CellKind::Try, &OpenBlock::kind) != blocks_.end();
  if (!is_tried || dynamic_cast<const FatalError*>(&error) != nullptr) return false;
  while (blocks_.back().kind != CellKind::Try) close_block();
  environment_.cell(blocks_.back().cell) = Value(fmt::format("{}: {}", error.cell, error.cause));
  position_ = blocks_.back().end;
  close_block();
  return true;
}

inline Value Interpreter::value_of(size_t cell) {
  const Node* lone = script_.lone_operand(cell);
  if (lone != nullptr) {
    if (uses_hot_cells_) script_.hot_cells.count_run(cell, script_);
    return lone->eval(frame_);
  }
  Script::Code scratch;
  return values_of(script_.code(cell, environment_, scratch));
}

inline void Interpreter::branch(size_t cell) {
  const Grid& grid = script_.grid();
  do {
    current_ = cell;
    Value condition = value_of(cell);
    const bool holds = condition.is_true();
    environment_.cell(cell) = std::move(condition);
    if (holds) break;
    const size_t other = script_.otherwise(cell);
    if (other == 0) {
      position_ = script_.block_end(cell);
      return;
    }
    cell = other;
  } while (grid[cell].kind != CellKind::Else);
  position_ = cell + 1;
}

inline void Interpreter::step(bool ends_block) {
  if (ends_block) return blocks_.back().kind == CellKind::For ? begin_round() : end_block();
  const size_t cell = position_++;
  const Cell& source = script_.grid()[cell];
  if (source.kind == CellKind::Calculation || source.kind == CellKind::Execution) {
    Value value = value_of(cell);
    if (source.kind == CellKind::Calculation) {
      for (auto iff = script_.iff_of(cell); iff; iff = script_.iff_of(*iff)) environment_.cell(*iff) = value;
      environment_.cell(cell) = std::move(value);
      last_calculation_ = cell;
    }
    if (source.skips_block) position_ = script_.block_end(cell);
    environment_.workspace.cycles.collect_if_grown();
  } else if (source.kind == CellKind::If) {
    branch(cell);
  } else if (source.kind == CellKind::Return) {
    result_ = value_of(cell);
    returned_at_ = cell;
  } else if (source.kind == CellKind::Else || source.kind == CellKind::ElseIf) {
    position_ = script_.block_end(cell);  // An earlier branch was taken.
  } else {
    execute(cell, source);
  }
}

[[gnu::noinline]] void Interpreter::profiled_step(bool ends_block) {
  if (monitor_->around_step)
    return monitor_->around_step(environment_, current_, ends_block, [&] { step(ends_block); });
  const ProfiledRun run(monitor_->profile[current_], frame_.services().counters, environment_.cell(current_));
  step(ends_block);
}

void Interpreter::run_hot_cells() {
  const size_t limit = blocks_.empty() ? end_ : blocks_.back().end;
  Environment& environment = environment_;
  HotCells& cells = script_.hot_cells;
  OpenBlock* loop = !blocks_.empty() && blocks_.back().kind == CellKind::For ? &blocks_.back() : nullptr;
  const size_t first = loop != nullptr ? script_.after_alternatives(loop->cell + 1) : 0;
  size_t cell = position_;
  try {
    while (cell < limit && cells[cell].code) {
      const HotCells::Cell& hot = cells[cell];
      const Number result = hot.code->run(environment);
      if (hot.kind == CellKind::Return) {
        result_ = result.value();
        returned_at_ = cell;
        cell = hot.next;
        break;
      }
      if (hot.kind != CellKind::Execution) environment.cell(cell) = result.value();
      if (hot.kind == CellKind::Calculation) last_calculation_ = cell;
      cell = hot.kind == CellKind::If && !result.is_true() ? hot.otherwise : hot.next;
      if (cell >= limit && loop != nullptr && loop->rounds.next_number(environment.cell(loop->cell))) {
        ++environment.rounds.back().number;
        environment.workspace.services.cancel.check();
        cell = first;
      }
    }
  } catch (const NumberCode::Declined&) {
    cells.decline(cell);
  } catch (const Error&) {
    cells.decline(cell);
  }
  position_ = cell;
  // Only a failed condition leads to an `else if`.
  if (!result_ && cell < limit && script_.grid()[cell].kind == CellKind::ElseIf) branch(cell);
}

void Interpreter::run_cells() {
  const CancelToken& cancel = frame_.services().cancel;
  while (!result_) {
    position_ = script_.next_code(position_);
    if (uses_hot_cells_ && script_.hot_cells[position_].code &&
        script_.grid()[position_].kind != CellKind::ElseIf &&
        position_ < (blocks_.empty() ? end_ : blocks_.back().end)) {
      cancel.check();
      run_hot_cells();
      continue;
    }
    const bool ends_block = !blocks_.empty() && position_ >= blocks_.back().end;
    if (!ends_block && position_ >= end_) return;
    current_ = ends_block ? blocks_.back().cell : position_;
    if (monitor_ != nullptr) monitor_->cell.store(static_cast<uint32_t>(current_), std::memory_order_relaxed);
    cancel.check();
    monitor_ != nullptr && monitor_->profiles ? profiled_step(ends_block) : step(ends_block);
  }
}

void Interpreter::execute(size_t cell, const Cell& source) {
  Script::Code scratch;
  const auto code = [&]() -> const Script::Code& { return script_.code(cell, environment_, scratch); };
  switch (source.kind) {
    case CellKind::For:
      blocks_.push_back({CellKind::For, cell, script_.block_end(cell), Rounds(code(), frame_)});
      environment_.rounds.push_back({cell, 0});
      return begin_round();
    case CellKind::Next:
    case CellKind::Break: return leave_loop(code(), source.kind == CellKind::Next);
    case CellKind::End:
      if (code().count() == 0) throw ScriptEnded();
      throw FatalError(to_text(values_of(code())));
    case CellKind::Goto: return jump(code());
    case CellKind::Try: return blocks_.push_back({CellKind::Try, cell, script_.block_end(cell)});
    case CellKind::Clear: return clear(code());
    case CellKind::Fork: run_fork(script_, environment_, cell, code()); break;
    case CellKind::Cursor: return begin_branch(cell, code(), {}, cell);
    case CellKind::Reduce:
      fail("reduce belongs to a fork on a cluster, which esProc has and Esplanade does not yet");
    case CellKind::Sql:
      environment_.cell(cell) = code().slot(0, 0)->eval(frame_);
      last_calculation_ = cell;
      return;
    default: break;  // A subroutine or a comment block.
  }
  position_ = script_.block_end(cell);
}

void Interpreter::begin_round() {
  OpenBlock& loop = blocks_.back();
  if (loop.rounds.next(++environment_.rounds.back().number, frame_, environment_.cell(loop.cell))) {
    position_ = loop.cell + 1;
  } else {
    position_ = loop.end;
    close_block();
  }
}

void Interpreter::end_block() {
  if (blocks_.back().kind == CellKind::Cursor) return end_branch();
  close_block();
}

void Interpreter::close_block() {
  if (blocks_.back().kind == CellKind::For) environment_.rounds.pop_back();
  blocks_.pop_back();
}

void Interpreter::leave_loop(const Script::Code& code, bool continues) {
  const std::optional<size_t> named =
      code.count() > 0 ? std::optional(cell_named(code.slot(0, 0))) : std::nullopt;
  const auto is_target = [&](const OpenBlock& block) {
    return block.kind == CellKind::For && named.value_or(block.cell) == block.cell;
  };
  if (std::ranges::none_of(blocks_, is_target))
    fail("{} stands outside its for loop", continues ? "next" : "break");
  while (!is_target(blocks_.back())) close_block();
  position_ = blocks_.back().end;
  if (!continues) close_block();
}

void Interpreter::jump(const Script::Code& code) {
  const size_t target = cell_named(code.slot(0, 0));
  if (target < begin_ || target >= end_) fail("goto cannot leave a subroutine");
  while (!blocks_.empty() && (target <= blocks_.back().cell || target >= blocks_.back().end)) close_block();
  position_ = target;
}

void Interpreter::clear(const Script::Code& code) {
  const Grid& grid = script_.grid();
  for (size_t item = 0; item < code.count(); ++item) {
    const CellAddress from = grid.address(cell_named(code.slot(0, item)));
    const CellAddress to =
        code.slot(0, item, 1) != nullptr ? grid.address(cell_named(code.slot(0, item, 1))) : from;
    for (size_t row = std::min(from.row, to.row); row <= std::max(from.row, to.row); ++row) {
      for (size_t column = std::min(from.column, to.column); column <= std::max(from.column, to.column);
           ++column) {
        environment_.cell(row * grid.columns() + column) = {};
      }
    }
  }
}

Value Interpreter::values_of(const Script::Code& code) {
  const auto has_colon = [](const auto& item) { return item.size() > 1; };
  if (code.operands.size() > 1 || (code.count() > 0 && std::ranges::any_of(code.operands[0], has_colon))) {
    fail("the values of this statement are parted by commas");
  }
  const auto value = [&](size_t item) {
    return code.slot(0, item) != nullptr ? code.slot(0, item)->eval(frame_) : Value();
  };
  if (code.count() <= 1) return value(0);
  Column values;
  for (size_t item = 0; item < code.count(); ++item) values.push_back(value(item));
  gave_several_ = script_.grid()[current_].kind == CellKind::Return;
  return sequence_of(std::move(values));
}

void Interpreter::begin_branch(size_t cell, const Script::Code& code, Value cursor, size_t first_branch) {
  if (cursor.is_null()) cursor = values_of(code);
  auto* source = cursor.as_object<Cursor>();
  if (source == nullptr) fail_expected("a cursor after the first `cursor` of a chain", cursor);
  environment_.cell(cell) = Value(branch_of(*source));
  blocks_.push_back({.kind = CellKind::Cursor,
                     .cell = cell,
                     .end = script_.block_end(cell),
                     .cursor = std::move(cursor),
                     .first_branch = first_branch});
  position_ = cell + 1;
}

void Interpreter::end_branch() {
  const OpenBlock block = std::move(blocks_.back());
  close_block();
  const std::optional<size_t> next = script_.sibling_below(block.cell);
  if (next && script_.grid()[*next].kind == CellKind::Cursor &&
      script_.grid()[*next].body == script_.grid()[*next].text.size()) {
    return begin_branch(*next, {}, block.cursor, block.first_branch);
  }
  Cursor& cursor = *block.cursor.as_object<Cursor>();
  cursor.require_unused();
  cursor.drain({}, "cell " + script_.grid().address(block.first_branch).name());
  for (size_t cell = block.first_branch;; cell = *script_.sibling_below(cell)) {
    if (auto* channel = environment_.cell(cell).as_object<Channel>())
      environment_.cell(cell) = channel->result();
    if (cell == block.cell) break;
  }
}

}  // namespace spl
