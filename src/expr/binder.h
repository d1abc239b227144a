// Turns syntax into nodes.
#pragma once

#include "expr/node.h"

namespace spl {

struct BindContext {
  const Library& library;
  const Host& host;
  std::optional<size_t> cell;         // What `@` means.
  std::span<const Value> parameters;  // What `?1` and its kin mean.
  // What `??` runs.
  std::function<Value(Environment&)> run_block;
  // Whether `?1` and its kin are variables of those names, which a host program sets for each run.
  bool has_placeholders = false;
};

// `syntax` belongs to `origin`. Names are looked up when the node runs, so binding does not depend on data.
NodeRef bind(const Ref<const Origin>& origin, const Expression& syntax, const BindContext& context);

// The same for the operands of a statement. Empty slots stay null.
ArgumentTree<NodeRef> bind_arguments(const Ref<const Origin>& origin, const BindContext& context);

// Parses an expression that `caller` got as text while it ran. It is the only slot of the result's syntax.
Ref<Origin> parse_for(const Node& caller, std::string_view text);

// A node for `~`, where a call leaves its expression out.
NodeRef current_member();
// Nodes for `#` and `~.name`.
NodeRef current_position();
NodeRef member_field(Symbol name);

// The name that `node` spells where a name is wanted, as after the colon of `x:F`.
Symbol spelled_name(const Node& node);

}  // namespace spl
