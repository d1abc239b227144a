#include "exec/grouping/group_plan.h"

#include <numeric>

#include "base/workers.h"
#include "data/column_blend.h"
#include "data/sort_order.h"
#include "exec/grouping/contenders.h"

namespace spl {

GroupPlan::GroupPlan(Nodes keys, Nodes outputs, Frame& frame, Grouping grouping, Order order)
    : key_count(keys.size()),
      aggregation(outputs, frame),
      nodes(keys.begin(), keys.end()),
      grouping(keys.empty() ? Grouping::Equal : grouping),
      order(order) {
  nodes.insert(nodes.end(), aggregation.inputs().begin(), aggregation.inputs().end());
}

std::unique_ptr<Grouper> GroupPlan::start(size_t extra_keys) const {
  return std::make_unique<Grouper>(aggregation, extra_keys + key_count, grouping,
                                   grouping == Grouping::Equal && order == Order::ByFirstRow);
}

GroupTable finish_groups(std::vector<std::unique_ptr<Grouper>> groupers, const GroupPlan& plan, Frame& frame,
                         size_t extra_keys) {
  std::erase(groupers, nullptr);
  if (groupers.empty()) groupers.push_back(plan.start(extra_keys));
  std::ranges::sort(groupers, std::greater(), [](const auto& grouper) { return grouper->size(); });
  Grouper& all = *groupers[0];
  for (; groupers.size() > 1; groupers.pop_back()) all.merge(*groupers.back(), frame.services().workers);

  GroupTable table{{all.keys().begin(), all.keys().end()}, all.size()};
  Array<uint32_t> order;
  if (plan.grouping == Grouping::Equal) {
    order = sort_order(
        ascending(plan.order == GroupPlan::Order::ByKey ? table.columns : std::vector{all.first_positions()}),
        frame.services().cancel, &frame.services().workers);
  }
  std::ranges::move(all.state().results(frame, Store::Life::Lasting), std::back_inserter(table.columns));
  groupers.clear();
  if (!order) return table;
  const auto reorder = [&](size_t k, size_t /*worker*/) {
    table.columns[k] = table.columns[k].gather(order.data(), table.size);
  };
  if (table.size > frame.workspace().morsel_rows) {
    frame.services().workers.for_each(table.columns.size(), reorder);
  } else {
    for (size_t k = 0; k < table.columns.size(); ++k) reorder(k, 0);
  }
  return table;
}

GroupTable group_members(Loop& loop, const GroupPlan& plan) {
  const size_t extra_keys = loop.is_segmented() ? 1 : 0;
  const Column members = loop.members();
  std::vector<std::unique_ptr<Grouper>> groupers(loop.services().workers.available());
  const auto take = [&](size_t worker, size_t begin, std::span<const Column> values, size_t count) {
    if (!groupers[worker]) groupers[worker] = plan.start(extra_keys);
    groupers[worker]->add(values, members.slice(begin, count), nullptr, begin);
  };
  const bool may_scan = !loop.is_segmented() && !plan.needs_order() && !plan.nodes.empty();
  if (!may_scan || !loop.scan(plan.nodes, [&](size_t worker, size_t begin, std::span<const Column> values) {
        take(worker, begin, values, values[0].size());
      })) {
    std::ranges::fill(groupers, nullptr);
    std::vector<Column> values = loop.evaluate(plan.nodes);
    if (loop.is_segmented())
      values.insert(values.begin(), Column::of(Type::Int, run_numbers(loop.offsets()), loop.size()));
    std::vector<Column> piece(values.size());
    for (size_t begin = 0, rows = loop.services().batch_rows; begin < members.size(); begin += rows) {
      loop.services().cancel.check();
      const size_t count = std::min(rows, members.size() - begin);
      for (size_t k = 0; k < values.size(); ++k) piece[k] = values[k].slice(begin, count);
      take(0, begin, piece, count);
    }
  }
  GroupTable table = finish_groups(std::move(groupers), plan, loop.outer(), extra_keys);
  table.offsets.assign(loop.list_count() + 1, 0);
  if (loop.is_segmented()) {
    for (size_t row = 0; row < table.size; ++row) ++table.offsets[table.columns[0].id(row) + 1];
    std::partial_sum(table.offsets.begin(), table.offsets.end(), table.offsets.begin());
    table.columns.erase(table.columns.begin());
  }
  table.offsets.back() = static_cast<uint32_t>(table.size);
  return table;
}

class GroupStep::GroupStage final : public RowStage {
 public:
  GroupStage(GroupStep& step, std::unique_ptr<Grouper>& grouper)
      : RowStage(step), owner_(step), grouper_(grouper) {}

 private:
  void take(Loop& loop, const Flow& flow) override {
    if (!grouper_) grouper_ = owner_.plan_->start();
    // A window that lags behind its batch is counted from the start of the stream.
    const uint64_t position =
        loop.window().history ? loop.window().members_before + *loop.window().history : flow.position;
    grouper_->add(loop.evaluate(owner_.plan_->nodes), loop.members(), loop.active().data(), position);
    rows_ += static_cast<double>(active_count({loop.members(), loop.active()}));
    if (owner_.overflow) check_budget();
  }

  void check_budget() {
    constexpr double kSlowing = 1.025;
    constexpr size_t kCachedBytes = size_t{2} << 20;
    constexpr size_t kFewGroups = 1024;
    const size_t bytes = grouper_->bytes();
    const double rows_per_group = rows_ / static_cast<double>(grouper_->size());
    if (bytes <= budget_ / 2) earlier_rows_per_group_ = rows_per_group;
    // Keys that arrive in order will not come back, and need no sorting: a small table stays in the cache.
    if (bytes > kCachedBytes && grouper_->size() > kFewGroups && !std::exchange(is_order_checked_, true) &&
        first_out_of_order(ascending(grouper_->keys())) == grouper_->size()) {
      return overflow();
    }
    if (bytes <= budget_) return;
    // If keys come back, holding on to them beats sorting them again and again.
    // Nor does sorting shrink kept values, and text is dear to sort twice.
    const auto is_plain_text = [](const Column& key) { return key.type() == Type::String && key.is_flat(); };
    const bool holds_on = rows_per_group > earlier_rows_per_group_ * kSlowing ||
                          owner_.plan_->aggregation.keeps_values() ||
                          std::ranges::any_of(grouper_->keys(), is_plain_text);
    if (holds_on && budget_ <= owner_.most_budget / 2) {
      budget_ *= 2;
      earlier_rows_per_group_ = rows_per_group;
      return;
    }
    overflow();
  }

  void overflow() {
    rows_ = 0;
    is_order_checked_ = false;
    owner_.overflow(std::move(grouper_));
  }

  GroupStep& owner_;
  std::unique_ptr<Grouper>& grouper_;
  size_t budget_ = owner_.budget;
  double rows_ = 0;
  bool is_order_checked_ = false;
  double earlier_rows_per_group_ = 0;
};

GroupStep::GroupStep(Ref<Context> context, const Shape& input, std::shared_ptr<const GroupPlan> plan)
    : RowStep(std::move(context), input, plan->nodes,
              plan->aggregation.needs_order() ? Concurrency::Alone
              : plan->needs_order()           ? Concurrency::Ordered
                                              : Concurrency::Parallel),
      plan_(std::move(plan)) {}

FieldSet GroupStep::needs(const FieldSet& wanted) const {
  FieldSet fields = RowStep::needs(wanted);
  fields.add(plan_->aggregation.fields());
  return fields;
}

std::unique_ptr<Stage> GroupStep::open(const FieldSet& /*wanted*/) {
  const std::lock_guard lock(groupers_mutex_);
  return std::make_unique<GroupStage>(*this, groupers_.emplace_back());
}

std::vector<std::unique_ptr<Grouper>> GroupStep::take_groupers() {
  std::vector<std::unique_ptr<Grouper>> taken;
  for (auto& grouper : groupers_) {
    if (grouper) taken.push_back(std::move(grouper));
  }
  if (combined_) taken.push_back(std::move(combined_));
  return taken;
}

bool GroupStep::list_gatherers(std::vector<Gatherer*>& gatherers) {
  gatherers.push_back(this);
  return true;
}

void GroupStep::divert(std::function<void(State)> take) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  budget = most_budget = std::min(kMostBytes, memory::limit() / 8);
  overflow = [take = std::move(take)](std::unique_ptr<Grouper> grouper) { take(grouper->export_state()); };
}

void GroupStep::flush_state() {
  for (std::unique_ptr<Grouper>& grouper : take_groupers()) overflow(std::move(grouper));
}

void GroupStep::add_state(const State& state) {
  if (!combined_) combined_ = plan_->start();
  combined_->combine(state);
  if (overflow && combined_->bytes() > most_budget) overflow(std::move(combined_));
}

Consumer groups_consumer(Ref<Context> context, const Shape& input, std::shared_ptr<const GroupPlan> plan,
                         std::function<Value(GroupTable)> finish, bool has_one_group) {
  const Ref<GroupStep> step = make<GroupStep>(std::move(context), input, plan);
  Steps steps = {step};
  if (Ref<Step> contenders = contenders_step(step->context(), input, plan))
    steps.insert(steps.begin(), std::move(contenders));
  return {std::move(steps), [=] {
            Frame frame = step->context().frame(false);
            std::vector<std::unique_ptr<Grouper>> groupers = step->take_groupers();
            if (!groupers.empty() || !has_one_group)
              return finish(finish_groups(std::move(groupers), *plan, frame));
            Aggregation::State nothing(plan->aggregation);
            nothing.grow(1);
            return finish({nothing.results(frame, Store::Life::Lasting), 1});
          }};
}

}  // namespace spl
