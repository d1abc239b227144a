#include "exec/scan/block_test.h"

#include "data/order.h"
#include "expr/call.h"
#include "expr/comparison.h"

namespace spl {

std::optional<Value> invariant_value(const Node* node, const Schema& fields, Frame& frame) {
  if (node == nullptr || !is_invariant(*node, fields, frame.environment)) return std::nullopt;
  try {
    return node->eval(frame);
  } catch (const Error&) {
    return std::nullopt;  // The first row that reaches it will say so.
  } catch (const NeedsRowByRow&) {
    return std::nullopt;
  }
}

BlockTest::BlockTest(const Node& condition, Frame& frame, const Schema& stored,
                     const std::function<std::optional<size_t>(size_t)>& column_of) {
  constexpr size_t kMostMembers = 64;
  const auto field_in = [&](const Node* node) -> std::optional<size_t> {
    const auto field = node != nullptr && node->name() && node->storage(frame) == nullptr
                           ? stored.find(*node->name())
                           : std::nullopt;
    return field ? column_of(*field) : std::nullopt;
  };
  const auto value_in = [&](const Node* node) { return invariant_value(node, stored, frame); };
  const auto comparison = [&](const Node* left, Operator op, const Node* right) {
    const auto* cut = dynamic_cast<const Call*>(left);
    const bool is_of_days = cut != nullptr && !cut->is_method() && cut->function_name() == "date" &&
                            cut->slots().size() == 1 && cut->syntax().options.empty();
    const std::optional<size_t> field = field_in(is_of_days ? cut->argument(0) : left);
    const std::optional<Value> value = field ? value_in(right) : std::nullopt;
    BlockTest test = value ? BlockTest(*field, op, *value) : BlockTest();
    test.is_of_days_ = is_of_days;
    return test;
  };

  const Operator op = condition.syntax().op;
  const auto* call = dynamic_cast<const Call*>(&condition);
  if (condition.is(Expression::Kind::Binary) && (op == Operator::And || op == Operator::Or)) {
    kind_ = op == Operator::And ? Kind::All : Kind::Any;
    for (const NodeRef& operand : condition.operands())
      parts_.emplace_back(*operand, frame, stored, column_of);
  } else if (condition.is(Expression::Kind::Binary) && is_comparison(op)) {
    const Node* left = &condition.operand(0);
    const Node* right = &condition.operand(1);
    *this = comparison(left, op, right);
    if (kind_ == Kind::Unknown) *this = comparison(right, mirrored(op), left);
  } else if (call != nullptr && !call->is_method() && call->function_name() == "between" && !call->has('b')) {
    kind_ = Kind::All;
    parts_ = {comparison(call->argument(0), call->has('l') ? Operator::Greater : Operator::GreaterEqual,
                         call->slot(0, 1, 0)),
              comparison(call->argument(0), call->has('r') ? Operator::Less : Operator::LessEqual,
                         call->slot(0, 1, 1))};
    // An end that is null may mean no end.
    std::ranges::replace_if(parts_, [](const BlockTest& part) { return part.value_.is_null(); }, BlockTest());
  } else if (call != nullptr && call->is_method() && call->function_name() == "contain" &&
             call->slots().size() == 1) {
    const std::optional<size_t> field = field_in(call->argument(0));
    const std::optional<Value> list = field ? value_in(&call->operand(0)) : std::nullopt;
    if (!list || !list->is(Type::Sequence) || list->as_sequence().size() > kMostMembers) return;
    kind_ = Kind::Any;
    for (size_t i = 0; i < list->as_sequence().size(); ++i)
      parts_.push_back(BlockTest(*field, Operator::Equal, list->as_sequence().get(i)));
  }
}

std::vector<Sieve::Limit> BlockTest::limits() const {
  std::vector<Sieve::Limit> limits;
  if (kind_ == Kind::All) {
    for (const BlockTest& part : parts_) {
      const std::vector<Sieve::Limit> own = part.limits();
      if (own.empty()) return {};
      limits.insert(limits.end(), own.begin(), own.end());
    }
  } else if (kind_ == Kind::Compare && !is_of_days_ && op_ != Operator::NotEqual && !value_.is_null() &&
             value_.type() < Type::String) {
    for (const int side : {-1, 1}) {
      if (!holds(op_, side <=> 0)) limits.push_back({value_, side > 0, holds(op_, 0 <=> 0)});
    }
  }
  return limits;
}

Verdict BlockTest::of(StoredRows& rows, const BlockPlace& place) const {
  return of([&](size_t column) { return rows.summary(column, place); });
}

Verdict BlockTest::of(const std::function<BlockSummary(size_t)>& summary_of) const {
  if (kind_ == Kind::Unknown) return Verdict::SomeRows;
  if (kind_ != Kind::Compare) {
    Verdict verdict = kind_ == Kind::All ? Verdict::EveryRow : Verdict::NoRow;
    for (const BlockTest& part : parts_) {
      verdict = kind_ == Kind::All ? std::min(verdict, part.of(summary_of))
                                   : std::max(verdict, part.of(summary_of));
    }
    return verdict;
  }
  BlockSummary summary = summary_of(field_);
  if (is_of_days_) {
    if (!is_dated(summary.min.type()) || !is_dated(summary.max.type())) return Verdict::SomeRows;
    for (Value* end : {&summary.min, &summary.max}) *end = Value(end->to_datetime().date());
  }
  const bool has_values = summary.nulls < summary.rows;
  if (has_values && (summary.min.is_null() || !comparable(summary.min.type(), value_.type()) ||
                     !comparable(summary.max.type(), value_.type()))) {
    return Verdict::SomeRows;
  }
  // Null comes before everything, so it is the least value of a block that has one.
  const int least = compare(summary.nulls > 0 ? Value() : summary.min, value_);
  const int most = compare(summary.max, value_);
  int holding = 0;
  for (int order = least; order <= most; ++order) holding += holds(op_, order <=> 0) ? 1 : 0;
  return holding == 0 ? Verdict::NoRow : holding == most - least + 1 ? Verdict::EveryRow : Verdict::SomeRows;
}

}  // namespace spl
