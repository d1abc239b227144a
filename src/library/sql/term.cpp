#include "library/sql/term.h"

#include <boost/algorithm/string/predicate.hpp>

#include "data/sequence.h"
#include "data/value_text.h"

namespace spl::sql {
namespace {

std::optional<Value> moment_in(const Term& term) {
  return term.constant && term.constant->is(Type::String) ? parse_temporal(term.constant->as_text())
                                                          : std::nullopt;
}

// What a constant stands for beside a value of the other kind: 1 and 'true' for true, and true for 1.
std::optional<Value> counterpart_of(const Value& constant) {
  if (constant.is(Type::Bool)) return Value(constant.is_true() ? 1 : 0);
  if (!constant.is(Type::String) && !is_integer(constant.type())) return std::nullopt;
  const std::string text = to_text(constant);
  if (text == "1" || boost::iequals(text, "true")) return Value(true);
  return text == "0" || boost::iequals(text, "false") ? std::optional(Value(false)) : std::nullopt;
}

// Whether the term is of the counterpart's kind. Nothing if only its values will show.
std::optional<bool> is_kin(const Term& term, const Value& counterpart) {
  Type type = term.sample_type ? term.sample_type() : Type::Null;
  if (!term.if_true.empty()) type = Type::Bool;
  if (term.constant) type = term.constant->type();
  if (type == Type::Null || type == Type::Mixed) return std::nullopt;
  return counterpart.is(Type::Bool) ? type == Type::Bool : is_number(type);
}

// SQL writes a date as text, so such a constant is a date wherever it meets one. The like holds for booleans.
Term compare(std::string_view op, const Term& left, const Term& right, Evaluator& evaluator) {
  const std::array operands = {left, right};
  std::string pattern = fmt::format("($1{}$2)", op);
  const auto with = [&](size_t side, const Value& constant) {
    std::string changed = pattern;
    return changed.replace(changed.find(side == 0 ? "$1" : "$2"), 2, evaluator.constant(constant));
  };
  const size_t fixed = right.constant ? 1 : 0;
  if (const auto counterpart = counterpart_of(operands[fixed].constant.value_or(Value()))) {
    const std::optional<bool> kin = is_kin(operands[1 - fixed], *counterpart);
    if (kin == true) {
      pattern = with(fixed, *counterpart);
    } else if (!kin && (op == "==" || op == "!=")) {  // To order a boolean against a number is an error.
      const char* test = counterpart->is(Type::Bool) ? "!ifnumber(${0})&&!ifstring(${0})" : "ifnumber(${0})";
      pattern = fmt::format("if({},{},{})", fmt::format(fmt::runtime(test), 2 - fixed),
                            with(fixed, *counterpart), pattern);
    }
    return Term::strict(pattern, operands).as_condition();
  }
  for (size_t side = 0; side < 2; ++side) {
    const std::optional<Value> moment = moment_in(operands[side]);
    const Term& other = operands[1 - side];
    if (!moment || (other.constant && other.constant->is(Type::String))) continue;
    const std::string dated = with(side, *moment);
    const Type type = other.sample_type ? other.sample_type() : Type::Null;
    pattern = is_dated(type) || type == Type::Time
                  ? dated
                  : fmt::format("if(ifstring(${}),{},{})", 2 - side, pattern, dated);
  }
  return Term::strict(pattern, operands).as_condition();
}

Term any_of(const std::vector<Term>& conditions) {
  if (conditions.empty()) return Term::condition("false", "true");
  std::vector<std::string> if_true;
  std::vector<std::string> if_false;
  for (const Term& condition : conditions) {
    if_true.push_back(condition.is_true());
    if_false.push_back(condition.is_false());
  }
  return Term::condition("(" + joined(if_true, "||") + ")", "(" + joined(if_false, "&&") + ")");
}

Term negation(const Term& term) { return Term::condition(term.is_false(), term.is_true()); }

Term in_list(const std::vector<Term>& operands, Evaluator& evaluator) {
  Column constants;
  Column counterparts;
  std::vector<Term> tests;
  for (const Term& member : std::span(operands).subspan(1)) {
    if (!member.constant) {
      tests.push_back(compare("==", operands[0], member, evaluator));
    } else if (member.constant->is(Type::Sequence)) {
      constants.append(member.constant->as_sequence().members());
    } else {
      constants.push_back(*member.constant);
      if (const std::optional<Value> moment = moment_in(member)) constants.push_back(*moment);
      const std::optional<Value> counterpart = counterpart_of(*member.constant);
      if (counterpart && is_kin(operands[0], *counterpart) != false) counterparts.push_back(*counterpart);
    }
  }
  tests.push_back(is_among(operands[0], constants, evaluator));
  if (counterparts.size() > 0) tests.push_back(is_among(operands[0], counterparts, evaluator));
  return any_of(tests);
}

Term identity(const Term& left, const Term& right, Evaluator& evaluator) {
  const Term& tested = right.constant && right.constant->is_null() ? left : right;
  std::string same = &tested == &left
                         ? "!" + left.is_known()
                         : fmt::format("({}||!{}&&!{})", compare("==", left, right, evaluator).is_true(),
                                       left.is_known(), right.is_known());
  Term result = Term::condition(same, "!" + same);
  result.guards.clear();
  return result;
}

Term choice(const std::vector<Term>& operands) {
  std::vector<std::string> branches;
  for (size_t i = 0; i + 1 < operands.size(); i += 2)
    branches.push_back(operands[i].is_true() + ":" + operands[i + 1].value());
  return Term::of(fmt::format("if({};{})", joined(branches, ","), operands.back().value()));
}

}  // namespace

Term Term::of(std::string spl) {
  std::string guard = spl + "!=null";
  return {std::move(spl), {std::move(guard)}};
}

Term Term::of_constant(const Value& value, Evaluator& evaluator) {
  return {.text = evaluator.constant(value),
          .guards = value.is_null() ? std::vector<std::string>{"false"} : std::vector<std::string>(),
          .constant = value};
}

Term Term::condition(std::string if_true, std::string if_false) {
  return {.text = if_true,
          .guards = {fmt::format("({}||{})", if_true, if_false)},
          .needs_guards = true,
          .if_true = if_true,
          .if_false = std::move(if_false)};
}

Term Term::strict(std::string_view pattern, std::span<const Term> operands) {
  Term result{.needs_guards = true};
  for (size_t i = 0; i < pattern.size(); ++i) {
    pattern[i] == '$' ? result.text += operands[static_cast<size_t>(pattern[++i] - '1')].text
                      : result.text += pattern[i];
  }
  for (const Term& operand : operands) {
    for (const std::string& guard : operand.guards) {
      if (std::ranges::find(result.guards, guard) == result.guards.end()) result.guards.push_back(guard);
    }
  }
  return result;
}

std::string Term::value() const {
  return needs_guards && !guards.empty() ? fmt::format("if({},{})", is_known(), text) : text;
}

std::string Term::guarded(std::string_view test) const {
  return fmt::format("({}{}{})", joined(guards, "&&"), guards.empty() ? "" : "&&", test);
}

std::string Term::is_true() const {
  return !if_true.empty() ? if_true : guarded(fmt::format("{0}!=false&&{0}!=0", text));
}

std::string Term::is_false() const {
  return !if_false.empty() ? if_false : guarded(fmt::format("({0}==false||{0}==0)", text));
}

Term is_among(const Term& value, const std::string& values) {
  const std::string test = fmt::format("{}.contain({})", values, value.text);
  return Term::condition(value.guarded(test), fmt::format("({0}.len()==0||{1}&&!{0}.contain(null))", values,
                                                          value.guarded("!" + test)));
}

Term is_among(const Term& value, const Column& values, Evaluator& evaluator) {
  if (values.size() == 0) return any_of({});
  const Mask nulls = values.find_nulls();
  const bool has_null =
      nulls && std::find(nulls.data(), nulls.data() + values.size(), 1) != nulls.data() + values.size();
  const std::string test = fmt::format("{}.contain({})", evaluator.constant(sequence_of(values)), value.text);
  return Term::condition(value.guarded(test), has_null ? "false" : value.guarded("!" + test));
}

Term apply_operator(const Expr& node, std::vector<Term> operands, Evaluator& evaluator) {
  const std::string& op = node.text;
  if (op == "or") return any_of(operands);
  if (op == "and") return negation(any_of({negation(operands[0]), negation(operands[1])}));
  if (op == "not") return negation(operands[0]);
  if (op == "is") return identity(operands[0], operands[1], evaluator);
  if (op == "in") return in_list(operands, evaluator);
  if (op == "case") return choice(operands);
  if (op == "like") return Term::strict("like@s($1,$2)", operands).as_condition();
  if (op == "ilike") return Term::strict("like@sc($1,$2)", operands).as_condition();
  if (op == "||") return Term::strict("concat($1,$2)", operands);
  if (op == "negate" && operands[0].constant && is_number(operands[0].constant->type()))
    return Term::of_constant(evaluator.evaluate("0-" + operands[0].text), evaluator);
  if (op == "negate") return Term::strict("(0-$1)", operands);
  if (op == "+" || op == "-") return Term::strict(fmt::format("($1{}$2)", op), operands);
  if (op == "*" || op == "/" || op == "%") {
    // Adding 0 turns -0.0, which SPL tells from zero, into 0.0.
    Term result = Term::strict(fmt::format("($1{}$2+0)", op), operands);
    if (op != "*") result.guards.push_back(operands[1].text + "!=0");
    return result;
  }
  return compare(op == "=" ? "==" : op == "<>" ? "!=" : op, operands[0], operands[1], evaluator);
}

}  // namespace spl::sql
