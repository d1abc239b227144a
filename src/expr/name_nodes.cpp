// Names and the symbols of a loop: cells, variables, fields, `~` and `#`.
#include "data/column_blend.h"
#include "expr/function.h"
#include "expr/last_resort_names.h"
#include "expr/leading_record.h"
#include "expr/nodes.h"
#include "expr/quick_operand.h"
#include "expr/subscript.h"

namespace spl::nodes {
namespace {

class CellName final : public Node {
 public:
  CellName(NodeParts parts, size_t index) : Node(std::move(parts)), index_(index) {}
  Value eval(Frame& frame) const override { return frame.environment.cell(index_); }
  Column eval_batch(Frame& frame) const override { return Column::constant(eval(frame), frame.size()); }
  void assign(Frame& frame, Value value) const override { *storage(frame) = std::move(value); }
  Value* storage(Frame& frame) const override { return &frame.environment.cell(index_); }
  std::optional<size_t> cell() const override { return index_; }

 private:
  size_t index_;
};

// A variable, or else a field of a loop's member, from the innermost loop outwards.
class Name final : public Node {
 public:
  Name(NodeParts parts, const Library& library)
      : Node(std::move(parts)), name_(syntax().text), library_(library) {}

  std::optional<Symbol> name() const override { return name_; }

  Value eval(Frame& frame) const override {
    if (frame.must_be_pure) {
      for (const Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
        if (const Column* values = scope->find_temporary(name_, false))
          return at_row(*scope, *values, scope->begin);
      }
    }
    if (const Value* variable = frame.environment.find_variable(name_)) {
      if (frame.scope != nullptr && frame.scope->row == 0) warn_if_hiding(frame);
      return *variable;
    }
    return field_value(frame, frame.scope);
  }

  Column eval_batch(Frame& frame) const override {
    for (const Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
      if (const Column* values = scope->find_temporary(name_, false)) {
        return frame.is_batched(*scope) ? frame.lift(*scope, *values)
                                        : Column::constant(eval(frame), frame.size());
      }
    }
    if (const Value* variable = frame.environment.find_variable(name_)) {
      warn_if_hiding(frame);
      return Column::constant(*variable, frame.size());
    }
    for (Scope* scope = frame.scope;; scope = scope->outer) {
      if (const Column* values = scope->find_temporary(name_, true)) return frame.lift(*scope, *values);
      const Column& records = innermost_members(scope->batch());
      if (records.holds_records()) {
        if (const std::optional<size_t> field = records.store().schema().find(name_)) {
          const bool is_direct = &records == &scope->batch();
          return frame.lift(*scope, is_direct ? field_of(records, *field)
                                              : field_of(leading_values(scope->batch()), *field));
        }
      } else if (records.type() >= Type::Record || records.type() == Type::Null) {
        break;
      }
      if (const Column* built = find_built(*scope)) {
        scope->read_unbuilt = scope->read_unbuilt || built->size() == 0;
        return frame.lift(*scope, built->size() > 0 ? *built : Column::constant({}, scope->count));
      }
      if (scope->offsets == nullptr) break;
    }
    return Node::eval_batch(frame);
  }

  Value* storage(Frame& frame) const override { return frame.environment.find_variable(name_); }

  void assign(Frame& frame, Value value) const override {
    if (Value* variable = storage(frame)) {
      *variable = std::move(value);
      return;
    }
    for (const Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
      const Value member = leading_value(scope->member());
      if (!member.is(Type::Record)) continue;
      if (const std::optional<size_t> field = member.as_record().store->schema().find(name_)) {
        return set_field(frame.workspace(), member.as_record(), *field, value);
      }
    }
    // A null member has every field, and assigning to one does nothing.
    if (frame.scope != nullptr && frame.scope->members().holds_records() &&
        frame.scope->members().store().schema().find(name_)) {
      return;
    }
    frame.environment.variables.set(name_, std::move(value));
  }

  Place place(Frame& frame) const override {
    if (storage(frame) != nullptr) return Node::place(frame);
    for (Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
      const Ref<Schema> schema = schema_at(*scope);
      if ((schema && schema->find(name_)) || find_built(*scope) != nullptr) return {scope, name_};
    }
    static_cast<void>(eval(frame));  // It fails, unless a member is null.
    return {frame.scope, name_};
  }

 private:
  static Value at_row(const Scope& scope, const Column& values, size_t first) {
    scope.touch();
    return scope.row - first < values.size() ? values.get(scope.row - first) : Value();
  }

  static Ref<Schema> schema_at(const Scope& scope) {
    const Column& records = innermost_members(scope.members());
    if (records.holds_records()) return records.store().shared_schema();
    const Value member = leading_value(scope.member());
    return member.is(Type::Record) ? member.as_record().store->shared_schema() : nullptr;
  }

  const Column* find_built(const Scope& scope) const {
    const std::optional<size_t> field =
        scope.built != nullptr ? scope.built_schema->find(name_) : std::nullopt;
    return field ? &(*scope.built)[*field] : nullptr;
  }

  Value field_value(Frame& frame, const Scope* scope) const {
    bool saw_null = false;
    for (; scope != nullptr; scope = scope->outer) {
      if (const Column* values = scope->find_temporary(name_, true))
        return at_row(*scope, *values, scope->begin);
      const Column& members = scope->members();
      if (members.holds_records() && !members.nulls() && scope->row < members.size()) {
        if (const std::optional<size_t> field = members.store().schema().find(name_)) {
          scope->touch();
          return members.store().column(*field).get(members.id(scope->row));
        }
      } else if (members.type() >= Type::Record || members.type() == Type::Null) {
        const Value member = leading_value(scope->member());
        const Ref<Schema> schema =
            member.is(Type::Record) ? member.as_record().store->shared_schema() : schema_at(*scope);
        if (const std::optional<size_t> field = schema ? schema->find(name_) : std::nullopt) {
          return member.is_null() ? Value() : field_of(member.as_record(), *field);
        }
        saw_null = saw_null || (member.is_null() && !schema);
      }
      if (const Column* built = find_built(*scope)) return at_row(*scope, *built, scope->built_first);
    }
    if (saw_null) return {};
    if (const Value* source = frame.workspace().state<LastResortNames>().names.find(name_)) return *source;
    fail_unknown(frame);
  }

  [[noreturn]] void fail_unknown(Frame& frame) const {
    const std::string& text = name_.text();
    std::vector<std::string> known;
    if (is(Expression::Kind::Call)) {
      if (library_.is_missing(text))
        fail_here(fmt::format("esProc has the function {}, and Esplanade does not yet", text));
      if (!library_.find(text).empty())
        fail_here(fmt::format("{} needs a receiver", text),
                  fmt::format("Write it after a dot, as in A.{}(x).", text));
      for (const auto& [function, overloads] : library_.functions()) known.emplace_back(function);
      std::ranges::sort(known);
      fail_here(fmt::format("there is no function or sequence named {}", text),
                suggest_name(text, known, ""));
    }
    for (const Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
      if (const Ref<Schema> schema = schema_at(*scope)) located([&] { return schema->require(name_); });
    }
    if (CellAddress::parse(text)) fail_here(fmt::format("the script has no cell {}", text));
    for (const Variables::Entry& entry : frame.environment.variables.entries())
      known.push_back(entry.name.text());
    fail_here(fmt::format("there is no variable or field named {}", text), suggest_name(text, known, ""));
  }

  void warn_if_hiding(Frame& frame) const {
    const Column& records = innermost_members(frame.scope->members());
    if (has_warned() || !records.holds_records() || !records.store().schema().find(name_)) return;
    warn(frame.workspace(), fmt::format("the variable {} hides the field of that name", name_.text()),
         fmt::format("Write ~.{} for the field, or rename the variable.", name_.text()));
  }

  Symbol name_;
  const Library& library_;
};

class Placeholder final : public Node {
 public:
  Placeholder(NodeParts parts, size_t number) : Node(std::move(parts)), name_(fmt::format("?{}", number)) {}
  Value eval(Frame& frame) const override {
    const Value* value = frame.environment.variables.find(name_);
    if (value == nullptr) fail_here("no value was given for this ?");
    return *value;
  }
  Column eval_batch(Frame& frame) const override { return Column::constant(eval(frame), frame.size()); }

 private:
  Symbol name_;
};

class Member final : public Node {
 public:
  using Node::Node;
  Value eval(Frame& frame) const override {
    return located([&] { return frame.innermost("~").member(); });
  }
  Column eval_batch(Frame& frame) const override { return frame.lift(*frame.scope, frame.scope->batch()); }
  Place place(Frame& frame) const override { return {&frame.innermost("~")}; }
  void assign(Frame& frame, Value value) const override {
    Scope& scope = frame.innermost("~");
    if (scope.sequence == nullptr) fail_here("~ can be assigned to only in a loop over a sequence");
    static_cast<void>(scope.member());
    set_member(frame.workspace(), *scope.sequence, scope.row, value);
  }
};

class Previous final : public Node {
 public:
  using Node::Node;
  Value eval(Frame& frame) const override {
    for (const Scope* scope = frame.scope; scope != nullptr; scope = scope->outer) {
      if (scope->previous == nullptr) continue;
      scope->touch();
      return *scope->previous;
    }
    fail_here("~~ has a meaning only inside iterate");
  }
};

class Position final : public Node {
 public:
  explicit Position(NodeParts parts) : Node(std::move(parts), kPositional) {}
  Value eval(Frame& frame) const override {
    return located([&] { return Value::narrowest(frame.innermost("#").position()); });
  }
  Column eval_batch(Frame& frame) const override {
    Scope& scope = *frame.scope;
    scope.require_positions();
    if (scope.offsets == nullptr)
      return counting(static_cast<int64_t>(scope.members_before + scope.begin) + 1, scope.count);
    const uint32_t* lists = scope.batch_lists();
    const Array<int32_t> positions(scope.count);
    for (size_t i = 0; i < scope.count; ++i) {
      positions[i] = static_cast<int32_t>(scope.begin + i + 1 - scope.offsets[lists[i]]);
    }
    return Column::of(Type::Int, positions, scope.count);
  }
};

// #A1, or #@ for the innermost `for` or `fork`.
class Round final : public Node {
 public:
  Round(NodeParts parts, std::optional<size_t> loop_cell) : Node(std::move(parts)), loop_cell_(loop_cell) {}
  Value eval(Frame& frame) const override {
    const auto& rounds = frame.environment.rounds;
    for (auto round = rounds.rbegin(); round != rounds.rend(); ++round) {
      if (loop_cell_.value_or(round->cell) == round->cell) return Value::narrowest(round->number);
    }
    fail_here(fmt::format("{} is not the cell of a `for` that is running", syntax().text));
  }

 private:
  std::optional<size_t> loop_cell_;
};

class SubroutineCall final : public Node {
 public:
  explicit SubroutineCall(NodeParts parts) : Node(std::move(parts), kWrites | kOpaque), name_(syntax().text) {
    for (const NodeRef& operand : operands()) arguments_.emplace_back(*operand);
  }
  Value eval(Frame& frame) const override {
    std::array<Value, 4> few;
    if (arguments_.size() <= few.size()) return call(frame, std::span(few).first(arguments_.size()));
    Vector<Value> many(arguments_.size());
    return call(frame, many);
  }

 private:
  Value call(Frame& frame, std::span<Value> values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = arguments_[i].eval(frame);
    return located(
        [&] { return frame.environment.host().call(name_, values, frame.environment, in_place_); });
  }

  Symbol name_;
  bool in_place_ = syntax().options.find('i') != std::string::npos;
  std::vector<QuickOperand> arguments_;
};

}  // namespace

NodeRef cell(NodeParts parts, size_t index) { return make<CellName>(std::move(parts), index); }
NodeRef name(NodeParts parts, const Library& library) { return make<Name>(std::move(parts), library); }
NodeRef placeholder(NodeParts parts, size_t number) { return make<Placeholder>(std::move(parts), number); }
NodeRef member(NodeParts parts) { return make<Member>(std::move(parts)); }
NodeRef previous(NodeParts parts) { return make<Previous>(std::move(parts)); }
NodeRef position(NodeParts parts) { return make<Position>(std::move(parts)); }
NodeRef round(NodeParts parts, std::optional<size_t> loop_cell) {
  return make<Round>(std::move(parts), loop_cell);
}
NodeRef subroutine_call(NodeParts parts) { return make<SubroutineCall>(std::move(parts)); }

}  // namespace spl::nodes
