#include "library/grouping/reduce.h"

#include "base/workers.h"
#include "exec/aggregates/ordinal_accumulator.h"
#include "expr/binder.h"
#include "library/sequences/shortcuts.h"

namespace spl {
namespace {

void add_to_one_group(Accumulator& accumulator, std::span<const Column> inputs, size_t position) {
  const std::array<uint32_t, 2> offsets = {0, static_cast<uint32_t>(inputs[0].size())};
  GroupedRows rows(offsets, 0);
  rows.position = position;
  accumulator.add(rows, inputs);
}

std::unique_ptr<Accumulator> started(const Aggregate& aggregate, size_t groups) {
  std::unique_ptr<Accumulator> accumulator = aggregate.start();
  accumulator->grow(groups);
  return accumulator;
}

// A long sequence goes through in batches, on all the threads, with no column of all its values.
std::optional<Column> reduce_by_scanning(Loop& loop, const Aggregate& aggregate, Nodes nodes) {
  std::vector<std::unique_ptr<Accumulator>> parts(loop.services().workers.available());
  const bool scanned = loop.scan(nodes, [&](size_t worker, size_t begin, std::span<const Column> values) {
    if (!parts[worker]) parts[worker] = started(aggregate, 1);
    add_to_one_group(*parts[worker], values, begin);
  });
  if (!scanned) return std::nullopt;
  std::erase(parts, nullptr);
  const std::array<uint32_t, 2> offsets = {0, 1};
  for (size_t k = 1; k < parts.size(); ++k)
    merge_accumulators(*parts[0], GroupedRows(offsets, 0), *parts[k], loop.services().workers);
  return parts[0]->result(aggregate.variant);
}

}  // namespace

Column reduce(std::span<const uint32_t> offsets, const Column& values, const Aggregate& aggregate) {
  const std::unique_ptr<Accumulator> accumulator = started(aggregate, offsets.size() - 1);
  accumulator->add(GroupedRows(offsets, 0), {&values, 1});
  return accumulator->result(aggregate.variant);
}

Column reduce(Loop& loop, const Aggregate& aggregate) {
  const bool is_long = !loop.is_segmented() && loop.size() > loop.services().batch_rows;
  if (!is_long && aggregate.inputs.size() == 1)
    return reduce(loop.offsets(), loop.evaluate(aggregate.inputs[0]), aggregate);
  const NodeRef member = current_member();
  std::vector<const Node*> nodes = aggregate.inputs;
  std::ranges::replace(nodes, nullptr, member.get());
  if (std::optional<Column> result = is_long ? reduce_by_scanning(loop, aggregate, nodes) : std::nullopt)
    return std::move(*result);
  const std::unique_ptr<Accumulator> accumulator = started(aggregate, loop.list_count());
  accumulator->add(GroupedRows(loop.offsets(), 0), loop.evaluate(nodes));
  return accumulator->result(aggregate.variant);
}

void add_aggregate(Library& library, Signature signature, Example grouped, MakeAggregate make_aggregate) {
  signature.receiver = "A";
  library.add(with_shortcut(looping(signature, [make_aggregate](const Call& call, Loop& loop) {
    return reduce(loop, make_aggregate(call, [&](const Node* node) { return loop.setting(node); }));
  })));
  signature.receiver = "aggregate";
  signature.example = grouped;
  library.add(
      {.signature = std::move(signature), .as_aggregate = [make_aggregate](const Call& call, Frame& frame) {
         return make_aggregate(call, [&](const Node* node) { return value_of(node, frame); });
       }});
}

}  // namespace spl
