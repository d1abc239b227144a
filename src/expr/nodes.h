// The kinds of node that are built into the language. Only the binder makes them.
#pragma once

#include "expr/node.h"

namespace spl::nodes {

// literal_nodes.cpp
NodeRef constant(NodeParts parts, Value value);
// Throws when it runs, so that a fault in a branch that is never taken does no harm.
NodeRef failure(NodeParts parts, std::string cause, std::string remedy = {});
NodeRef sequence(NodeParts parts);
NodeRef cell_range(NodeParts parts, size_t first, size_t last);
NodeRef record(NodeParts parts, std::vector<Symbol> names);

// name_nodes.cpp
NodeRef cell(NodeParts parts, size_t index);
NodeRef name(NodeParts parts, const Library& library);
NodeRef placeholder(NodeParts parts, size_t number);
NodeRef member(NodeParts parts);
NodeRef previous(NodeParts parts);
NodeRef position(NodeParts parts);
NodeRef round(NodeParts parts, std::optional<size_t> loop_cell);
NodeRef subroutine_call(NodeParts parts);

// access_nodes.cpp
// The record or sequence is the operand; with none it is `~`. The field is a Name or a FieldAt.
NodeRef field(NodeParts parts, const Expression& field);
// A.~ and A.#
NodeRef loop_reference(NodeParts parts, bool gives_position);
NodeRef index(NodeParts parts);

// neighbours.cpp. The operands are the target, and then whichever of the ends are given.
NodeRef offset(NodeParts parts, const Node* from, const Node* to, bool is_window);

// operator_nodes.cpp
NodeRef unary(NodeParts parts);
// `shared_as` is the text of a subexpression that stands more than once.
NodeRef binary(NodeParts parts, std::optional<Symbol> shared_as);
NodeRef comma(NodeParts parts);
NodeRef assignment(NodeParts parts);

}  // namespace spl::nodes
