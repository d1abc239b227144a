#include "exec/grouping/aggregation.h"

#include "data/absorb.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/ordinal_accumulator.h"
#include "expr/call.h"
#include "expr/loop.h"
#include "expr/mentions.h"

namespace spl {
namespace {

const Function* aggregate_in(const Node& node) {
  const auto* call = dynamic_cast<const Call*>(&node);
  return call != nullptr ? call->aggregate() : nullptr;
}

// The operands that are evaluated for the same row as the node.
std::span<const NodeRef> own_operands(const Node& node) {
  const auto* call = dynamic_cast<const Call*>(&node);
  return call != nullptr && call->loops() ? std::span(node.operands()).first(call->is_method() ? 1 : 0)
                                          : node.operands();
}

Aggregate first_of(const Node* node) {
  return {.inputs = {node}, .start = first_accumulator, .family = "first"};
}

}  // namespace

bool Aggregation::has_aggregate(const Node& node) {
  return aggregate_in(node) != nullptr || std::ranges::any_of(own_operands(node), [](const NodeRef& operand) {
           return has_aggregate(*operand);
         });
}

Aggregation::Aggregation(Nodes outputs, Frame& frame) : outputs_(outputs.begin(), outputs.end()) {
  const Mentions mentions(outputs);
  assigned_ = mentions.assigned;
  fields_ = mentions.fields;
  for (const Node* output : outputs) {
    if (output == nullptr) continue;
    if (has_aggregate(*output)) {
      take_apart(*output, frame);
    } else {
      results_.push_back({output, add_slot(first_of(output), *output), 0});
    }
  }
}

void Aggregation::take_apart(const Node& node, Frame& frame) {
  if (const Function* function = aggregate_in(node)) {
    const auto& call = static_cast<const Call&>(node);
    call.check(*function, frame.workspace());
    Aggregate aggregate = call.located([&] { return function->as_aggregate(call, frame); });
    const int variant = aggregate.variant;
    results_.push_back({&node, add_slot(std::move(aggregate), node), variant});
    return;
  }
  const auto reads_row = [&](const Node& operand) {
    Mentions mentions;
    mentions.add(&operand);
    return mentions.uses_member || !mentions.names.empty();
  };
  const std::span<const NodeRef> own = own_operands(node);
  for (size_t i = 0; i < node.operands().size(); ++i) {
    if (i < own.size() && has_aggregate(node.operand(i))) {
      take_apart(node.operand(i), frame);
    } else if (!first_member_ && reads_row(node.operand(i))) {
      first_member_ = add_slot(first_of(nullptr), node);
    }
  }
}

size_t Aggregation::add_input(const Node* node) {
  if (node == nullptr) return kMember;
  Mentions mentions;
  mentions.add(node);
  if (node->effects() == kPure &&
      std::ranges::find_first_of(mentions.names, assigned_) == mentions.names.end()) {
    const std::string text = canonical_text(node->syntax());
    const auto same = std::ranges::find_if(
        inputs_, [&](const Node* other) { return canonical_text(other->syntax()) == text; });
    if (same != inputs_.end()) return same - inputs_.begin();
  }
  inputs_.push_back(node);
  return inputs_.size() - 1;
}

size_t Aggregation::add_slot(Aggregate aggregate, const Node& call) {
  std::vector<size_t> inputs;
  for (const Node* node : aggregate.inputs) inputs.push_back(add_input(node));
  needs_order_ = needs_order_ || aggregate.needs_order;
  if (aggregate.keeps_members) fields_ = FieldSet::all();
  for (size_t slot = 0; slot < slots_.size() && !aggregate.family.empty(); ++slot) {
    if (slots_[slot].aggregate.family == aggregate.family && slots_[slot].inputs == inputs) return slot;
  }
  const size_t state_columns = aggregate.needs_order ? 0 : aggregate.start()->export_state().size();
  slots_.push_back({std::move(aggregate), std::move(inputs), &call, state_columns});
  return slots_.size() - 1;
}

std::optional<Aggregation::LoneTop> Aggregation::lone_top() const {
  if (slots_.size() != 1 || !slots_[0].aggregate.keeps_members || slots_[0].inputs[0] == kMember)
    return std::nullopt;
  const std::unique_ptr<Accumulator> accumulator = slots_[0].aggregate.start();
  const TopRule* rule = top_rule_of(*accumulator);
  if (rule == nullptr || rule->keeps_nulls || rule->ties == TopRule::Ties::DenseRanks) return std::nullopt;
  return LoneTop{slots_[0].call, inputs_[slots_[0].inputs[0]], rule->count, rule->largest};
}

std::vector<Column> Aggregation::of_lists(const Column& lists, Frame& frame) const {
  const Ref<Lists> packed = packed_lists(lists);
  State state(*this);
  state.grow(packed->size());
  if (packed->members().size() > 0)
    state.add(GroupedRows(packed->offsets(), 0), evaluate_on(frame, packed->members(), inputs_),
              packed->members());
  return state.results(frame, Store::Life::Passing);
}

Aggregation::State::State(const Aggregation& plan) : plan_(plan) {
  for (const Slot& slot : plan.slots_) accumulators_.push_back(slot.aggregate.start());
}

void Aggregation::State::grow(size_t groups) {
  if (groups <= groups_) return;
  groups_ = groups;
  for (const auto& accumulator : accumulators_) accumulator->grow(groups);
}

void Aggregation::State::add(const GroupedRows& rows, std::span<const Column> inputs, const Column& members) {
  for (size_t k = 0; k < accumulators_.size(); ++k) {
    const Slot& slot = plan_.slots_[k];
    const auto input = [&](size_t index) -> const Column& {
      return index == kMember ? members : inputs[index];
    };
    for (size_t i = 0; slot.inputs.size() > 1 && i < slot.inputs.size(); ++i)
      arguments_.push_back(input(slot.inputs[i]));
    slot.call->located([&] {
      accumulators_[k]->add(rows, slot.inputs.size() > 1 ? arguments_ : std::span(&input(slot.inputs[0]), 1));
    });
    arguments_.clear();
  }
}

std::vector<Column> Aggregation::State::export_state() {
  std::vector<Column> state;
  for (auto& accumulator : accumulators_) {
    std::ranges::move(accumulator->export_state(), std::back_inserter(state));
    accumulator = nullptr;
  }
  return state;
}

void Aggregation::State::combine(const GroupedRows& rows, std::span<const Column> state) {
  for (size_t k = 0; k < accumulators_.size(); ++k) {
    const Slot& slot = plan_.slots_[k];
    slot.call->located([&] { accumulators_[k]->combine(rows, state.first(slot.state_columns)); });
    state = state.subspan(slot.state_columns);
  }
}

void Aggregation::State::merge(const GroupedRows& rows, State& other, Workers& workers) {
  for (size_t k = 0; k < accumulators_.size(); ++k) {
    plan_.slots_[k].call->located(
        [&] { merge_accumulators(*accumulators_[k], rows, *other.accumulators_[k], workers); });
    other.accumulators_[k] = nullptr;
  }
}

std::vector<Column> Aggregation::State::results(Frame& frame, Store::Life life) {
  const auto result_of = [&](size_t slot, int variant) {
    Column values = plan_.slots_[slot].call->located(
        [&] { return result_using(frame.services().workers, *accumulators_[slot], variant); });
    if (life == Store::Life::Lasting && values.type() >= Type::Record)
      settle(values = detached(std::move(values)));
    return values;
  };
  std::vector<std::pair<const Node*, Column>> aggregated;
  for (const Result& result : plan_.results_)
    aggregated.emplace_back(result.node, result_of(result.slot, result.variant));
  std::vector<Column> columns;
  std::optional<Loop> loop;
  for (const Node* output : plan_.outputs_) {
    const auto whole = std::ranges::find(aggregated, output, &std::pair<const Node*, Column>::first);
    if (output == nullptr || whole != aggregated.end()) {
      columns.push_back(output != nullptr ? whole->second : Column::constant({}, groups_));
      continue;
    }
    if (!loop)
      loop.emplace(frame,
                   plan_.first_member_ ? result_of(*plan_.first_member_, 0) : Column::constant({}, groups_));
    loop->scope().aggregated = aggregated;
    columns.push_back(loop->evaluate(output));
  }
  return columns;
}

size_t Aggregation::State::bytes() const {
  size_t total = 0;
  for (const auto& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

}  // namespace spl
