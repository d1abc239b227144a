#include "exec/grouping/contenders.h"

#include "data/column_blend.h"
#include "exec/aggregates/ordinals.h"
#include "kernels/dispatch.h"

namespace spl {
namespace {

// True for the rows that may still win. Seeing a row twice, or not at all, does no harm.
class IsContender final : public Node {
 public:
  IsContender(const Aggregation::LoneTop& top, const std::shared_ptr<const GroupPlan>& plan)
      : Node({top.call->origin(), top.call->syntax(), Use::Whole, {NodeRef(top.key)}}, kVolatile),
        count_(top.count),
        flip_(top.largest ? -1 : 0),
        plan_(plan) {}

  [[nodiscard]] Value eval(Frame& /*frame*/) const override { return Value(true); }

  [[nodiscard]] Column eval_batch(Frame& frame) const override {
    const size_t size = frame.size();
    const Column keys = plan_.expired() ? Column() : operand(0).eval_batch(frame);
    if (!has_ordinals(keys.type())) return Column::constant(Value(true), size);
    const Column ordinals = ordinals_of(keys).widened(Type::Long);
    const auto within = [&](int64_t bar) {
      Mask passing(size);
      kernels::vectorized([=, flip = flip_, values = ordinals.data<int64_t>(), out = passing.data()] {
        for (size_t i = 0; i < size; ++i) out[i] = static_cast<uint8_t>((values[i] ^ flip) <= bar);
      });
      if (keys.nulls()) passing = both(passing, negation(keys.nulls().data(), size).data(), size);
      return both(std::move(passing), frame.active, size);
    };
    const Type type = is_integer(keys.type()) ? Type::Long : keys.type();
    Vector<int64_t> best;
    for (const uint32_t row : rows_set(within(raise_bar(type, {})).data(), size))
      best.push_back(ordinals.data<int64_t>()[row] ^ flip_);
    if (best.size() >= count_) {
      std::ranges::nth_element(best, best.begin() + static_cast<ptrdiff_t>(count_ - 1));
      best.resize(count_);
    }
    // With no bar yet, nulls go on too: rows that all have null still make a group.
    const int64_t bar = raise_bar(type, best);
    return bar == INT64_MAX ? Column::constant(Value(true), size) : Column::of(Type::Bool, within(bar), size);
  }

 private:
  // The worst ordinal that can still win, flipped so that less is better. `best` are of different rows, and
  // if there are enough of them, the worst is last.
  int64_t raise_bar(Type type, std::span<const int64_t> best) const {
    const std::lock_guard lock(mutex_);
    if (type_ == Type::Null) type_ = type;
    if (type != type_) return INT64_MAX;
    if (best.empty()) return bar_;
    if (best.size() == count_) bar_ = std::min(bar_, best.back());
    distinct_.insert(distinct_.end(), best.begin(), best.end());
    std::ranges::sort(distinct_);
    distinct_.resize(std::min<size_t>(std::ranges::unique(distinct_).begin() - distinct_.begin(), count_));
    if (distinct_.size() == count_) bar_ = std::min(bar_, distinct_.back());
    return bar_;
  }

  size_t count_;
  int64_t flip_;
  // A scan keeps its filters when its cursor is reset.
  std::weak_ptr<const GroupPlan> plan_;
  mutable std::mutex mutex_;
  mutable Type type_ = Type::Null;
  mutable Vector<int64_t> distinct_;
  mutable int64_t bar_ = INT64_MAX;
};

class OfferedFilter final : public Step {
 public:
  OfferedFilter(Shape input, Filter filter) : Step(std::move(input)), filter_(std::move(filter)) {}

  Concurrency begin() override { return Concurrency::Parallel; }
  [[nodiscard]] FieldSet needs(const FieldSet& wanted) const override { return wanted; }
  std::unique_ptr<Stage> open(const FieldSet& /*wanted*/) override { return std::make_unique<Passage>(); }
  [[nodiscard]] const Filter* as_filter() const override { return &filter_; }
  [[nodiscard]] bool is_repeatable() const override { return true; }
  void list_references(const Visitor& visit) const override { visit(filter_.context.get()); }

 private:
  struct Passage final : Stage {
    void push(Batch batch, const Flow& flow) override { flow.emit(std::move(batch)); }
  };

  Filter filter_;
};

}  // namespace

Ref<Step> contenders_step(const Context& context, const Shape& input,
                          const std::shared_ptr<const GroupPlan>& plan) {
  constexpr size_t kMostPlaces = 1024;
  const std::optional<Aggregation::LoneTop> top = plan->aggregation.lone_top();
  if (plan->key_count > 0 || !top || top->count == 0 || top->count > kMostPlaces ||
      (effects_of(plan->nodes) | plan->aggregation.effects()) != kPure) {
    return nullptr;
  }
  const Ref<IsContender> condition = make<IsContender>(*top, plan);
  Frame frame = context.frame(false);
  return make<OfferedFilter>(input, Filter{make<Context>(frame, *condition), condition.get()});
}

}  // namespace spl
