// `groups` over a sequence, over many lists at once, or over a stream. Each thread groups its share of the
// rows, and their states are combined.
#pragma once

#include "exec/drain_hook.h"
#include "exec/grouping/grouper.h"
#include "exec/row_step.h"

namespace spl {

struct GroupPlan {
  enum class Order : uint8_t { ByKey, ByFirstRow };

  GroupPlan(Nodes keys, Nodes outputs, Frame& frame, Grouping grouping, Order order);

  [[nodiscard]] bool needs_order() const { return grouping != Grouping::Equal || aggregation.needs_order(); }
  // `extra_keys` come before the plan's own.
  [[nodiscard]] std::unique_ptr<Grouper> start(size_t extra_keys = 0) const;

  size_t key_count;
  Aggregation aggregation;
  std::vector<const Node*> nodes;  // The keys, and then the aggregation's inputs.
  Grouping grouping;
  Order order;
};

// A row for each group: its keys, and then its y.
struct GroupTable {
  std::vector<Column> columns;
  size_t size = 0;
  Vector<uint32_t> offsets;  // Where the groups of each of a loop's lists start.
};

GroupTable group_members(Loop& loop, const GroupPlan& plan);

// `finish` gets the groups when the stream is over. With `has_one_group`, even no rows make one.
Consumer groups_consumer(Ref<Context> context, const Shape& input, std::shared_ptr<const GroupPlan> plan,
                         std::function<Value(GroupTable)> finish, bool has_one_group = false);

// The step behind that. It hands each thread's grouper to `overflow`, if given, when that outgrows `budget`.
class GroupStep final : public RowStep, public Gatherer {
 public:
  GroupStep(Ref<Context> context, const Shape& input, std::shared_ptr<const GroupPlan> plan);

  [[nodiscard]] FieldSet needs(const FieldSet& wanted) const override;
  std::unique_ptr<Stage> open(const FieldSet& wanted) override;
  // Those that have rows.
  [[nodiscard]] std::vector<std::unique_ptr<Grouper>> take_groupers();

  bool list_gatherers(std::vector<Gatherer*>& gatherers) override;
  [[nodiscard]] size_t key_count() const override { return plan_->key_count; }
  void divert(std::function<void(State)> take) override;
  void flush_state() override;
  void add_state(const State& state) override;

  size_t budget = SIZE_MAX;
  size_t most_budget = SIZE_MAX;  // While new keys grow rarer, the budget doubles up to this.
  std::function<void(std::unique_ptr<Grouper>)> overflow;

 private:
  class GroupStage;

  std::shared_ptr<const GroupPlan> plan_;
  std::mutex groupers_mutex_;
  std::deque<std::unique_ptr<Grouper>> groupers_;
  std::unique_ptr<Grouper> combined_;  // Of add_state().
};

// Combines the groupers, and puts the groups in the plan's order.
GroupTable finish_groups(std::vector<std::unique_ptr<Grouper>> groupers, const GroupPlan& plan, Frame& frame,
                         size_t extra_keys = 0);

}  // namespace spl
