#include "runtime/script.h"

#include <filesystem>

#include "base/stack.h"
#include "data/value_text.h"
#include "expr/assignments.h"
#include "library/language/commons.h"
#include "library/language/defaults.h"
#include "runtime/interpreter.h"
#include "runtime/script_functions.h"
#include "syntax/cell_kind.h"
#include "syntax/sql_cell.h"

namespace spl {
namespace {

bool does_something(CellKind kind) {
  return kind != CellKind::Blank && kind != CellKind::Constant && kind != CellKind::Text &&
         kind != CellKind::Comment && kind != CellKind::Continuation;
}

bool is_expression(CellKind kind) {
  return kind == CellKind::Calculation || kind == CellKind::Execution || kind == CellKind::If ||
         kind == CellKind::ElseIf;
}

bool is_else(CellKind kind) { return kind == CellKind::Else || kind == CellKind::ElseIf; }

void require_subroutine(const Grid& grid, size_t cell) {
  if (grid[cell].kind != CellKind::Func)
    fail("cell {} does not start a subroutine with func", grid.address(cell).name());
}

// Counts the calls that are open on this thread.
class CallDepth {
 public:
  CallDepth() {
    require_stack("calls are");
    if (depth_ == kDeepestCalls) {
      throw Error(fmt::format("calls are nested more than {} deep", kDeepestCalls),
                  "Look for a recursion that never ends.");
    }
    ++depth_;
  }
  ~CallDepth() { --depth_; }
  CallDepth(const CallDepth&) = delete;
  CallDepth& operator=(const CallDepth&) = delete;

 private:
  static constexpr int kDeepestCalls = 20'000;
  static inline constinit thread_local int depth_ = 0;
};

}  // namespace

const Node* Script::Code::slot(size_t section, size_t item, size_t index) const {
  const bool exists =
      section < operands.size() && item < operands[section].size() && index < operands[section][item].size();
  return exists ? operands[section][item][index].get() : nullptr;
}

Script::Script(Workspace& workspace, Grid grid, std::string name)
    : workspace_(workspace), name_(std::move(name)) {
  extend(std::move(grid));
}

void Script::extend(Grid grid) {
  const size_t first_new = grid_.size();
  grid_ = std::move(grid);
  code_.resize(grid_.size());
  lone_operands_.resize(grid_.size());
  iff_of_.resize(grid_.size(), kUnknown);
  hot_cells.reset(grid_.size());
  otherwise_.assign(grid_.size(), kUnknown);
  next_code_.resize(grid_.size() + 1);
  next_code_.back() = static_cast<uint32_t>(grid_.size());
  for (size_t cell = grid_.size(); cell-- > 0;) {
    next_code_[cell] = does_something(grid_[cell].kind) ? static_cast<uint32_t>(cell) : next_code_[cell + 1];
  }
  for (size_t cell = next_code(first_new); cell < grid_.size();) {
    if (grid_[cell].kind == CellKind::Func) declare_subroutine(cell);
    if (syntax::takes_branch_value(grid_[cell])) declare_iff(cell);
    cell = next_code(grid_[cell].kind == CellKind::CommentBlock ? block_end(cell) : cell + 1);
  }
}

std::string find_script(Workspace& workspace, std::string_view name) {
  std::vector<std::string> paths = {workspace.path_of(name)};
  for (const std::string& folder : workspace.state<Defaults>().script_paths)
    paths.push_back(fmt::format("{}/{}", folder, name));
  for (const std::string& path : paths) {
    for (const char* ending : {"", ".spl", ".splx", ".dfx"}) {
      if (std::error_code unknown; workspace.services.files.exists(path + ending) &&
                                   !std::filesystem::is_directory(path + ending, unknown))
        return path + ending;
    }
  }
  return workspace.state<Commons>().shared->locate_script(std::string(name)).value_or(paths[0]);
}

std::string read_script_bytes(FileSystem& files, const std::string& path) {
  const std::shared_ptr<File> file = files.open(path, FileSystem::Access::Read);
  std::string bytes(std::min<uint64_t>(file->size(), kLargestScript + 1), '\0');
  bytes.resize(file->read(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

Grid parse_script(std::string_view bytes, const std::string& name) {
  try {
    return Grid::parse(bytes);
  } catch (Error& error) {
    error.script = name;
    throw;
  }
}

Ref<Script> Script::load(Workspace& workspace, const std::string& path) {
  Grid grid = parse_script(read_script_bytes(workspace.services.files, path), path);
  return make<Script>(workspace, std::move(grid), path);
}

std::optional<size_t> Script::sibling_below(size_t cell) const {
  const size_t below = block_end(cell) + grid_.address(cell).column;
  const bool is_first_in_row = below < grid_.size() && next_code(block_end(cell)) == below;
  return is_first_in_row ? std::optional(below) : std::nullopt;
}

uint32_t Script::after_alternatives(size_t cell) const {
  cell = next_code(cell);
  while (cell < grid_.size() && is_else(grid_[cell].kind)) cell = next_code(block_end(cell));
  return static_cast<uint32_t>(cell);
}

size_t Script::find_otherwise(size_t cell) const {
  // An `else` further along the row belongs to the nearest `if` that has none yet.
  const size_t row_end = cell - grid_.address(cell).column + grid_.columns();
  for (size_t next = next_code(cell + 1), open = 0; next < row_end; next = next_code(next + 1)) {
    if (grid_[next].kind == CellKind::If) ++open;
    if (is_else(grid_[next].kind) && open == 0) return next;
    if (grid_[next].kind == CellKind::Else && open > 0) --open;
  }
  const std::optional<size_t> below = sibling_below(cell);
  return below && is_else(grid_[*below].kind) ? *below : 0;
}

void Script::declare_iff(size_t cell) {
  for (size_t branch = cell, other = 0;; branch = other) {
    other = grid_[branch].kind == CellKind::Else ? 0 : otherwise(branch);
    size_t last = std::min(block_end(branch), other != 0 ? other : SIZE_MAX);
    while (--last > branch && grid_[last].kind != CellKind::Calculation) {
    }
    // An `iff` inside another is declared later, and hands its value on.
    if (last > branch) {
      if (iff_of_[last] != kUnknown) iff_of_[cell] = iff_of_[last];
      iff_of_[last] = static_cast<uint32_t>(cell);
    }
    if (other == 0) return;
  }
}

void Script::declare_subroutine(size_t cell) {
  const Cell& source = grid_[cell];
  if (source.body == source.text.size() || source.text[source.body] == '@') return;
  try {
    const ExpressionPtr head = parse_expression(source.text, source.body);
    const auto misfit = [] {
      return Error("this is no name of a subroutine", "Write func, or func name(a,b).");
    };
    if ((head->kind != Expression::Kind::Call && head->kind != Expression::Kind::Name) ||
        head->arguments.size() > 1)
      throw misfit();
    Subroutine subroutine{cell};
    for (size_t i = 0; !head->arguments.empty() && i < head->arguments[0].size(); ++i) {
      const auto& item = head->arguments[0][i];
      if (item.size() != 1 || !item[0] || item[0]->kind != Expression::Kind::Name) throw misfit();
      subroutine.parameters.emplace_back(item[0]->text);
    }
    const Symbol name(head->text);
    if (std::ranges::find(subroutines_, name, &std::pair<Symbol, Subroutine>::first) != subroutines_.end()) {
      fail("two subroutines are named {}", head->text);
    }
    subroutines_.emplace_back(name, std::move(subroutine));
  } catch (Error& error) {
    locate(error, cell);
    throw;
  }
}

void Script::locate(Error& error, size_t cell) const {
  if (!error.cell_text.empty()) return;
  if (error.script.empty()) error.script = name_;
  if (error.script != name_) return;
  error.cell = grid_.address(cell).name();
  error.cell_text = grid_[cell].text;
}

Value Script::initial_value(size_t cell) const {
  const Cell& source = grid_[cell];
  if (source.kind == CellKind::Text) return Value(std::string_view(source.text).substr(source.body));
  if (source.kind == CellKind::Comment || source.kind == CellKind::CommentBlock) return Value(source.text);
  try {
    return source.kind == CellKind::Constant
               ? parse_constant(std::string_view(source.text).substr(source.body))
               : Value();
  } catch (Error& error) {
    locate(error, cell);
    throw;
  }
}

// As in a cell, a leading apostrophe makes the rest text.
static Value default_of(const ScriptParameter& parameter) {
  const std::string_view text = parameter.default_text;
  return text.starts_with('\'') ? Value(text.substr(1)) : parse_constant(text);
}

Ref<Environment> Script::start(std::span<const Value> arguments) {
  const std::vector<ScriptParameter>& parameters = grid_.parameters();
  if (arguments.size() > parameters.size()) {
    fail("{} has {} parameters, and was given {} values", name_, parameters.size(), arguments.size());
  }
  Vector<Value> cells(grid_.size());
  for (size_t cell = 0; cell < grid_.size(); ++cell) cells[cell] = initial_value(cell);
  Ref<Environment> environment = make<Environment>(workspace_, Ref<Host>(this), 0, std::move(cells));
  for (size_t i = 0; i < parameters.size(); ++i) {
    environment->variables.set(Symbol(parameters[i].name),
                               i < arguments.size() ? arguments[i] : default_of(parameters[i]));
  }
  return environment;
}

Ref<Origin> Script::origin_of(size_t cell, std::string text) const {
  Ref<Origin> origin = make<Origin>();
  origin->script = name_;
  origin->cell = grid_.address(cell).name();
  origin->text = std::move(text);
  return origin;
}

Script::Code Script::bind_text(size_t cell, std::string text) {
  const Cell& source = grid_[cell];
  const Ref<Origin> origin = origin_of(cell, std::move(text));
  try {
    if (source.kind == CellKind::Sql) {
      origin->syntax.emplace_back().emplace_back().push_back(
          syntax::parse_sql_cell(origin->text, source.body));
    } else if (!is_expression(source.kind)) {
      origin->syntax = parse_arguments(origin->text, source.body);
    } else if (origin->text.find_first_not_of(" \t\r\n", source.body) != std::string::npos ||
               source.kind >= CellKind::If) {
      size_t earlier = cell;
      while (earlier > 0 && grid_[--earlier].kind != CellKind::Calculation) {
      }
      const bool has_earlier = earlier < cell && grid_[earlier].kind == CellKind::Calculation;
      origin->syntax.emplace_back().emplace_back().push_back(
          parse_expression(origin->text, source.body, has_earlier ? grid_.address(earlier).name() : ""));
    }
  } catch (Error& error) {
    error.script = name_;
    error.cell = origin->cell;
    error.cell_text = origin->text;
    throw;
  }
  BindContext context{workspace_.library, *this, cell};
  context.has_placeholders = has_placeholders;
  if (source.skips_block) {
    context.run_block = [this, cell](Environment& environment) {
      return Interpreter(*this, environment, cell + 1, block_end(cell)).run_for_last_calculation();
    };
  }
  Code code{bind_arguments(origin, context)};
  const Node* root = code.slot(0, 0);
  // As an assignment, =@|x can grow the sequence in place.
  if (source.kind == CellKind::Calculation && root != nullptr && root->is(Expression::Kind::Binary) &&
      root->syntax().op == Operator::Concat && root->operand(0).cell() == cell) {
    code.operands[0][0][0] = assignment_of(NodeRef(&root->operand(0)), *root);
  }
  if (code.operands.size() == 1 && code.count() == 1 && code.operands[0][0].size() == 1)
    code.lone = code.slot(0, 0);
  return code;
}

std::string Script::expanded(size_t cell, std::string text, Environment& environment) {
  constexpr int kDeepestMacros = 100;
  for (int round = 0; round < kDeepestMacros; ++round) {
    const std::vector<Span> macros = find_macros(text);
    if (macros.empty()) return text;
    std::string result;
    size_t done = 0;
    for (const Span macro : macros) {
      require_stack("macros are");
      const Ref<Origin> origin = origin_of(
          cell, expanded(cell, text.substr(macro.begin + 2, macro.end - macro.begin - 3), environment));
      try {
        origin->syntax.emplace_back().emplace_back().push_back(parse_expression(origin->text));
      } catch (Error& error) {
        error.span = macro;
        throw;
      }
      Frame frame{environment};
      result.append(text, done, macro.begin - done);
      append_text(bind(origin, *origin->syntax[0][0][0], {workspace_.library, *this, cell})->eval(frame),
                  result);
      if (result.size() > kLongestExpression)
        fail("an expression may have {} bytes at most", kLongestExpression);
      done = macro.end;
    }
    text = result + text.substr(done);
  }
  fail("a macro still gives macros after {} rounds", kDeepestMacros);
}

const Script::Code& Script::bind_cell(size_t cell, Environment& environment, Code& scratch) {
  const std::string& text = grid_[cell].text;
  if (!find_macros(text).empty()) return scratch = bind_text(cell, expanded(cell, text, environment));
  code_[cell] = std::make_unique<Code>(bind_text(cell, text));
  lone_operands_[cell] = code_[cell]->lone;
  return *code_[cell];
}

std::optional<size_t> Script::last_calculation_cell(size_t begin, size_t end) const {
  std::optional<size_t> last;
  for (size_t cell = next_code(begin); cell < end;) {
    const Cell& source = grid_[cell];
    if (source.kind == CellKind::Calculation || source.kind == CellKind::Sql) last = cell;
    const bool skips =
        source.kind == CellKind::Func || source.kind == CellKind::CommentBlock || source.skips_block;
    cell = next_code(skips ? block_end(cell) : cell + 1);
  }
  return last;
}

bool Script::defines(Symbol name) const {
  return std::ranges::find(subroutines_, name, &std::pair<Symbol, Subroutine>::first) != subroutines_.end() ||
         workspace_.state<RegisteredFunctions>().bodies.contains(name.text()) ||
         workspace_.state<Commons>().shared->registered_script(name.text());
}

Value Script::call(Symbol name, std::span<const Value> arguments, Environment& caller, bool in_place) {
  for (const auto& [own_name, subroutine] : subroutines_) {
    if (own_name != name) continue;
    if (arguments.size() > subroutine.parameters.size() && !subroutine.parameters.empty()) {
      fail("{} has {} parameters, and was given {} values", name.text(), subroutine.parameters.size(),
           arguments.size());
    }
    return run_subroutine(subroutine, arguments, caller, in_place);
  }
  const auto& bodies = workspace_.state<RegisteredFunctions>().bodies;
  if (!bodies.contains(name.text())) {
    if (const auto path = workspace_.state<Commons>().shared->registered_script(name.text()))
      register_script(workspace_, name.text(), *path);
  }
  const auto found = bodies.find(name.text());
  if (found == bodies.end()) fail("there is no subroutine named {}", name.text());
  const CallDepth depth;
  return RegisteredFunctions::Body(found->second)(arguments);
}

Value Script::call(size_t cell, std::span<const Value> arguments, Environment& caller, bool in_place) {
  require_subroutine(grid_, cell);
  for (const auto& [name, subroutine] : subroutines_) {
    if (subroutine.cell == cell) return call(name, arguments, caller, in_place);
  }
  return run_subroutine({cell}, arguments, caller, in_place);
}

Ref<Environment> Script::enter(size_t cell, std::span<const Value> arguments, Environment& caller) {
  require_subroutine(grid_, cell);
  const auto named =
      std::ranges::find(subroutines_, cell, [](const auto& entry) { return entry.second.cell; });
  return enter(named != subroutines_.end() ? named->second : Subroutine{cell}, arguments, caller, false);
}

Ref<Environment> Script::enter(const Subroutine& subroutine, std::span<const Value> arguments,
                               Environment& caller, bool in_place) {
  const size_t first = subroutine.cell;
  const size_t end = block_end(first);
  Ref<Environment> environment(&caller);
  if (!in_place) {
    Environment& root = caller.root();
    environment =
        make<Environment>(workspace_, Ref<Host>(this), first,
                          Vector<Value>(&root.cell(first), &root.cell(end - 1) + 1), Ref<Environment>(&root));
    if (!spare_variables_.empty()) {
      environment->variables = std::move(spare_variables_.back());
      spare_variables_.pop_back();
    }
    environment->variables = caller.variables;
  }
  for (size_t i = 0; i < subroutine.parameters.size(); ++i) {
    environment->variables.set(subroutine.parameters[i], i < arguments.size() ? arguments[i] : Value());
  }
  if (subroutine.parameters.empty()) {
    const size_t room = grid_.columns() - grid_.address(first).column;
    for (size_t i = 0; i < std::min(arguments.size(), room); ++i) environment->cell(first + i) = arguments[i];
  }
  return environment;
}

Value Script::run_subroutine(const Subroutine& subroutine, std::span<const Value> arguments,
                             Environment& caller, bool in_place) {
  const CallDepth depth;
  const Ref<Environment> environment = enter(subroutine, arguments, caller, in_place);
  Value result = Interpreter(*this, *environment, subroutine.cell + 1, block_end(subroutine.cell)).run();
  if (!in_place && environment->unique()) {
    const Variables none;
    environment->variables = none;
    spare_variables_.push_back(std::move(environment->variables));
  }
  return result;
}

}  // namespace spl
