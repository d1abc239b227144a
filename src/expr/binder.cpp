#include "expr/binder.h"

#include <charconv>
#include <ranges>
#include <unordered_map>

#include "base/stack.h"
#include "data/value_text.h"
#include "expr/call.h"
#include "expr/comparison.h"
#include "expr/nodes.h"

namespace spl {
namespace {

using Kind = Expression::Kind;

class BlockValue final : public Node {
 public:
  BlockValue(NodeParts parts, std::function<Value(Environment&)> run)
      : Node(std::move(parts), kWrites | kOpaque), run_(std::move(run)) {}
  Value eval(Frame& frame) const override { return run_(frame.environment); }

 private:
  std::function<Value(Environment&)> run_;
};

class Binder {
 public:
  Binder(const Ref<const Origin>& origin, const Expression& root, const BindContext& context)
      : origin_(origin), context_(context) {
    count_subexpressions(root, false);
  }

  NodeRef bind(const Expression& syntax, Use use = Use::Whole) {
    require_stack("the expression is");
    NodeParts parts{origin_, syntax, use};
    switch (syntax.kind) {
      case Kind::Number: return number(std::move(parts));
      case Kind::String: return nodes::constant(std::move(parts), Value(syntax.text));
      case Kind::Name: return name(std::move(parts));
      case Kind::Member: return nodes::member(std::move(parts));
      case Kind::Previous: return nodes::previous(std::move(parts));
      case Kind::Position: return nodes::position(std::move(parts));
      case Kind::FieldAt: return nodes::field(std::move(parts), syntax);
      case Kind::HashName: return round(std::move(parts));
      case Kind::CurrentCell:
        if (!context_.cell) return nodes::failure(std::move(parts), "@ has a meaning only in a cell");
        return nodes::cell(std::move(parts), *context_.cell);
      case Kind::Parameter: return parameter(std::move(parts));
      case Kind::Unary: return nodes::unary(with_operands(std::move(parts)));
      case Kind::Binary: return binary(std::move(parts));
      case Kind::Assign: return nodes::assignment(with_operands(std::move(parts)));
      case Kind::Comma: return nodes::comma(with_operands(std::move(parts)));
      case Kind::Sequence: return sequence(std::move(parts));
      case Kind::Record: return record(std::move(parts));
      case Kind::Call: return call(std::move(parts));
      case Kind::Braces:
      case Kind::Method: return method(std::move(parts));
      case Kind::Dot: return dot(std::move(parts));
      case Kind::Index:
        parts.operands.push_back(bind(*syntax.operands[0], inner_use(use)));
        return index(std::move(parts));
      case Kind::Offset: return offset(std::move(parts));
      case Kind::BlockValue:
        if (!context_.run_block)
          return nodes::failure(std::move(parts), "?? has a meaning only in a == or >> cell");
        return make<BlockValue>(std::move(parts), context_.run_block);
    }
    fail_internal("invalid kind of expression");
  }

 private:
  // The use of a sequence whose members are used so.
  static Use inner_use(Use use) { return use == Use::Fields ? Use::Fields : Use::Members; }

  // Taller trees are rarely repeated, and their texts would take quadratic time.
  static bool is_shareable(const Expression& syntax) {
    constexpr int kTallest = 12;
    return syntax.kind == Kind::Binary && syntax.op <= Operator::Quotient && syntax.height <= kTallest;
  }

  void count_subexpressions(const Expression& syntax, bool in_arguments) {
    if (in_arguments && is_shareable(syntax)) ++occurrences_[canonical_text(syntax)];
    for (const ExpressionPtr& operand : syntax.operands) count_subexpressions(*operand, in_arguments);
    for (const auto& section : syntax.arguments) {
      for (const auto& item : section) {
        for (const ExpressionPtr& slot : item) {
          if (slot) count_subexpressions(*slot, true);
        }
      }
    }
  }

  NodeParts with_operands(NodeParts parts, Use use = Use::Whole) {
    for (const ExpressionPtr& operand : parts.syntax.operands) parts.operands.push_back(bind(*operand, use));
    return parts;
  }

  ArgumentTree<const Node*> bind_arguments(NodeParts& parts, Use use) {
    ArgumentTree<const Node*> tree;
    for (const auto& section : parts.syntax.arguments) {
      tree.emplace_back();
      for (const auto& item : section) {
        tree.back().emplace_back();
        for (const ExpressionPtr& slot : item) {
          if (slot) parts.operands.push_back(bind(*slot, use));
          tree.back().back().push_back(slot ? parts.operands.back().get() : nullptr);
        }
      }
    }
    return tree;
  }

  static NodeRef number(NodeParts parts) {
    std::optional<Value> value = parse_number(parts.syntax.text);
    if (!value) return nodes::failure(std::move(parts), "this number is too large");
    return nodes::constant(std::move(parts), std::move(*value));
  }

  NodeRef name(NodeParts parts) {
    const std::string& text = parts.syntax.text;
    if (!parts.syntax.quoted) {
      if (text == "null") return nodes::constant(std::move(parts), {});
      if (text == "true" || text == "false") return nodes::constant(std::move(parts), Value(text == "true"));
      if (const std::optional<size_t> cell = context_.host.grid().find(text))
        return nodes::cell(std::move(parts), *cell);
    }
    return nodes::name(std::move(parts), context_.library);
  }

  NodeRef round(NodeParts parts) {
    const std::optional<size_t> cell = context_.host.grid().find(parts.syntax.text);
    if (cell || parts.syntax.text == "@") return nodes::round(std::move(parts), cell);
    return nodes::failure(std::move(parts),
                          "# before a name marks a key in create, or gives the round of a `for` cell");
  }

  NodeRef parameter(NodeParts parts) {
    const std::string& digits = parts.syntax.text;
    size_t number = digits.empty() ? ++unnumbered_parameters_ : 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (context_.has_placeholders) {
      // Each cell counts its own, so two cells would both take the first value.
      const Grid& grid = context_.host.grid();
      const auto asks = [&](size_t cell) { return grid[cell].text.find('?') != std::string::npos; };
      if (digits.empty() && std::ranges::count_if(std::views::iota(size_t{0}, grid.size()), asks) > 1)
        return nodes::failure(std::move(parts), "several cells have a ?, so this one needs a number",
                              "Write ?1, ?2 and so on.");
      return nodes::placeholder(std::move(parts), number);
    }
    if (digits == "0") {
      Column all;
      for (const Value& value : context_.parameters) all.push_back(value);
      return nodes::constant(std::move(parts), sequence_of(std::move(all)));
    }
    // A lone value serves every `?`.
    if (digits.empty() && !context_.parameters.empty())
      number = (number - 1) % context_.parameters.size() + 1;
    if (number - 1 >= context_.parameters.size())
      return nodes::failure(std::move(parts), "no value was given for this ?");
    return nodes::constant(std::move(parts), context_.parameters[number - 1]);
  }

  NodeRef binary(NodeParts parts) {
    std::optional<Symbol> shared_as;
    if (!occurrences_.empty() && is_shareable(parts.syntax) && context_.parameters.empty()) {
      const auto found = occurrences_.find(canonical_text(parts.syntax));
      if (found != occurrences_.end() && found->second > 1) shared_as = Symbol(found->first);
    }
    const Use use = parts.syntax.op >= Operator::Less ? Use::Fields : Use::Members;
    return nodes::binary(with_operands(std::move(parts), use), shared_as);
  }

  NodeRef sequence(NodeParts parts) {
    const auto& sections = parts.syntax.arguments;
    if (sections.size() > 1)
      return nodes::failure(std::move(parts), "the members of a sequence are parted by commas");
    for (size_t i = 0; !sections.empty() && i < sections[0].size(); ++i) {
      const auto& item = sections[0][i];
      NodeParts own{origin_, parts.syntax, Use::Whole};
      if (item.size() == 1) {
        parts.operands.push_back(item[0] ? bind(*item[0])
                                         : nodes::constant({origin_, kNull, Use::Whole}, {}));
        continue;
      }
      const auto cell = [&](const ExpressionPtr& slot) { return slot ? bind(*slot)->cell() : std::nullopt; };
      const std::optional<size_t> first = cell(item[0]);
      const std::optional<size_t> last = cell(item[1]);
      if (item.size() > 2 || !first || !last) {
        return nodes::failure(std::move(own), "a colon in a sequence stands between two cells of the script",
                              "For a range of numbers, write to(a,b).");
      }
      parts.operands.push_back(nodes::cell_range(std::move(own), *first, *last));
    }
    return nodes::sequence(std::move(parts));
  }

  NodeRef record(NodeParts parts) {
    std::vector<Symbol> names;
    for (const auto& section : parts.syntax.arguments) {
      for (const auto& item : section) {
        if (item.size() != 2 || !item[0] || !item[1])
          return nodes::failure(std::move(parts), "a record is written {F:x,...}");
        names.push_back(spelled_name(*bind(*item[0])));
        parts.operands.push_back(bind(*item[1]));
      }
    }
    return nodes::record(std::move(parts), std::move(names));
  }

  NodeRef call(NodeParts parts) {
    const Expression& syntax = parts.syntax;
    const bool is_cell = !syntax.has_at && context_.host.grid().find(syntax.text);
    if (!is_cell && context_.host.defines(Symbol(syntax.text))) {
      for (size_t i = 0; !syntax.arguments.empty() && i < syntax.arguments[0].size(); ++i) {
        const auto& item = syntax.arguments[0][i];
        if (syntax.arguments.size() > 1 || item.size() > 1) {
          return nodes::failure(std::move(parts), "a subroutine's arguments are parted by commas");
        }
        parts.operands.push_back(item[0] ? bind(*item[0])
                                         : nodes::constant({origin_, kNull, Use::Whole}, {}));
      }
      return nodes::subroutine_call(std::move(parts));
    }
    const std::span<const Function> functions = context_.library.find(syntax.text);
    const auto is_global = [](const Function& f) { return f.takes("") || f.takes("aggregate"); };
    if (!is_cell &&
        (syntax.has_at || std::ranges::any_of(functions, is_global) || !has_one_argument(syntax))) {
      ArgumentTree<const Node*> arguments = bind_arguments(parts, Call::argument_use(functions, false));
      return make<Call>(std::move(parts), std::move(arguments), context_.library);
    }
    parts.operands.push_back(name({origin_, syntax, inner_use(parts.use)}));
    return index(std::move(parts));
  }

  static bool is_aggregate(std::span<const Function> functions) {
    return std::ranges::any_of(functions, [](const Function& f) { return f.takes("aggregate"); });
  }

  // Whether an aggregate among these arguments, such as `top` or a bare `max()`, may give whole members.
  bool may_keep_members(const Expression& syntax) const {
    const auto keeps = [&](const ExpressionPtr& inner) { return inner && may_keep_members(*inner); };
    if (syntax.kind == Kind::Call) {
      const std::span<const Function> functions = context_.library.find(syntax.text);
      if (is_aggregate(functions) &&
          (!has_one_argument(syntax) || Call::receiver_use(functions, Use::Whole) != Use::Fields))
        return true;
    }
    return std::ranges::any_of(syntax.operands, keeps) ||
           std::ranges::any_of(syntax.arguments | std::views::join | std::views::join, keeps);
  }

  NodeRef method(NodeParts parts) {
    const std::span<const Function> functions = context_.library.find(Call::name_in(parts.syntax));
    const bool only_aggregates =
        parts.syntax.text == "groups" && !parts.syntax.arguments.empty() && !may_keep_members(parts.syntax);
    Use use = only_aggregates ? Use::Fields : Call::receiver_use(functions, parts.use);
    // With no expression to aggregate, A.max() and its kin give a member.
    if (parts.use != Use::Fields && parts.syntax.text != "count" && !has_one_argument(parts.syntax) &&
        is_aggregate(functions))
      use = std::min(use, Use::Members);
    parts.operands.push_back(bind(*parts.syntax.operands[0], use));
    if (functions.empty() && !parts.syntax.has_at && has_one_argument(parts.syntax) &&
        !context_.library.is_missing(parts.syntax.text)) {
      // r.F(i): a member of the sequence in a field.
      const Expression& syntax = parts.syntax;
      NodeRef field =
          nodes::field({origin_, syntax, inner_use(parts.use), std::move(parts.operands)}, syntax);
      return index({origin_, syntax, parts.use, {std::move(field)}});
    }
    ArgumentTree<const Node*> arguments = bind_arguments(parts, Call::argument_use(functions, true));
    return make<Call>(std::move(parts), std::move(arguments), context_.library);
  }

  NodeRef dot(NodeParts parts) {
    const Expression& right = *parts.syntax.operands[1];
    const bool is_field = right.kind == Kind::Name || right.kind == Kind::FieldAt;
    parts.operands.push_back(
        bind(*parts.syntax.operands[0], right.kind == Kind::Name ? Use::Fields : Use::Members));
    if (is_field) return nodes::field(std::move(parts), right);
    return nodes::loop_reference(std::move(parts), right.kind == Kind::Position);
  }

  static bool has_one_argument(const Expression& syntax) {
    const auto& tree = syntax.arguments;
    return tree.size() == 1 && tree[0].size() == 1 && tree[0][0].size() == 1 && tree[0][0][0];
  }

  NodeRef index(NodeParts parts) {
    if (!has_one_argument(parts.syntax))
      return nodes::failure(std::move(parts), "a member is taken by one position, as in A(2)");
    bind_arguments(parts, Use::Fields);
    return nodes::index(std::move(parts));
  }

  NodeRef offset(NodeParts parts) {
    parts.operands.push_back(bind(*parts.syntax.operands[0], inner_use(parts.use)));
    const ArgumentTree<const Node*> tree = bind_arguments(parts, Use::Fields);
    const bool is_one_item = tree.size() == 1 && tree[0].size() == 1;
    if (is_one_item && tree[0][0].size() == 2)
      return nodes::offset(std::move(parts), tree[0][0][0], tree[0][0][1], true);
    if (has_one_argument(parts.syntax)) return nodes::offset(std::move(parts), tree[0][0][0], nullptr, false);
    return nodes::failure(std::move(parts), "[ ] takes an offset, or two with a colon between");
  }

  static inline const Expression kNull{.kind = Kind::Name, .text = "null"};

  const Ref<const Origin>& origin_;
  const BindContext& context_;
  std::unordered_map<std::string, int> occurrences_;
  size_t unnumbered_parameters_ = 0;
};

}  // namespace

NodeRef bind(const Ref<const Origin>& origin, const Expression& syntax, const BindContext& context) {
  return Binder(origin, syntax, context).bind(syntax);
}

ArgumentTree<NodeRef> bind_arguments(const Ref<const Origin>& origin, const BindContext& context) {
  ArgumentTree<NodeRef> tree;
  for (const auto& section : origin->syntax) {
    tree.emplace_back();
    for (const auto& item : section) {
      tree.back().emplace_back();
      for (const ExpressionPtr& slot : item)
        tree.back().back().push_back(slot ? bind(origin, *slot, context) : nullptr);
    }
  }
  return tree;
}

Ref<Origin> parse_for(const Node& caller, std::string_view text) {
  Ref<Origin> origin = make<Origin>();
  origin->script = caller.origin()->script;
  origin->cell = caller.origin()->cell;
  origin->text = text;
  try {
    origin->syntax.emplace_back().emplace_back().push_back(parse_expression(origin->text));
  } catch (Error& error) {
    error.script = origin->script;
    error.cell = origin->cell;
    error.cell_text = origin->text;
    throw;
  }
  return origin;
}

NodeRef current_member() {
  static const Expression kMember{.kind = Kind::Member};
  return nodes::member({make<Origin>(), kMember, Use::Whole});
}

NodeRef current_position() {
  static const Expression kPosition{.kind = Kind::Position};
  return nodes::position({make<Origin>(), kPosition, Use::Whole});
}

NodeRef member_field(Symbol name) {
  const Ref<Origin> origin = make<Origin>();
  Expression& dot = *origin->syntax.emplace_back().emplace_back().emplace_back(
      std::make_unique<Expression>(Expression{.kind = Kind::Dot}));
  dot.operands.push_back(std::make_unique<Expression>(Expression{.kind = Kind::Member}));
  dot.operands.push_back(std::make_unique<Expression>(Expression{.kind = Kind::Name, .text = name.text()}));
  return nodes::field({origin, dot, Use::Whole}, *dot.operands[1]);
}

Symbol spelled_name(const Node& node) {
  if (const std::optional<Symbol> name = node.name()) return *name;  // Making a Symbol takes a lock.
  const Kind kind = node.syntax().kind;
  return Symbol(kind == Kind::Name || kind == Kind::String || kind == Kind::HashName ? node.syntax().text
                                                                                     : node.text());
}

}  // namespace spl
