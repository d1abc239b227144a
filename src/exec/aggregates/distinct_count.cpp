// icount. Each group has its own set of ordinals, so that a group whose rows come together stays in the
// cache, and threads can merge different groups. The sets are bitmaps while the ordinals lie close together.
// Other values share one index.
#include "data/column_blend.h"
#include "data/key_index.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/kept_rows.h"
#include "exec/aggregates/ordinal_accumulator.h"
#include "exec/aggregates/ordinal_bitmaps.h"
#include "exec/aggregates/ordinal_set.h"

namespace spl {
namespace {

class DistinctValues final : public Accumulator {
 public:
  void grow(size_t groups) override {
    groups_ = groups;
    if (groups < 2 || has_groups()) return;
    const Column values = index_.keys()[0];
    index_ = KeyIndex(2);
    insert(Array<uint32_t>(values.size(), 0), values);
  }

  void add(const GroupedRows& rows, std::span<const Column> inputs) override {
    const Mask counted = inputs[0].find_true();
    const Array<uint32_t> chosen(rows.size + 1);
    const Array<uint32_t> groups(rows.size + 1);
    size_t count = 0;
    rows.each([&](size_t row, uint32_t group) {
      chosen[count] = static_cast<uint32_t>(row);
      groups[count] = group;
      count += counted[row];
    });
    insert(groups, count == rows.size ? inputs[0] : inputs[0].gather(chosen.data(), count));
  }

  std::vector<Column> export_state() override {
    const Column& values = index_.keys().back();
    if (has_groups()) return {Column::lists(GroupOrder(groups(), groups_).lists_of(values))};
    return {Column::lists(make<Lists>(Vector<uint32_t>{0, static_cast<uint32_t>(values.size())}, values))};
  }

  void combine(const GroupedRows& /*rows*/, std::span<const Column> /*state*/) override {
    fail_internal("distinct values are combined by adding them");
  }

  Column result(int /*variant*/) override {
    if (!has_groups()) return Column::constant(Value(static_cast<int64_t>(index_.size())), groups_);
    const Array<int64_t> counts(groups_, 0);
    for (const uint32_t group : groups()) ++counts[group];
    return Column::of(Type::Long, counts, groups_);
  }

  [[nodiscard]] size_t bytes() const override { return index_.bytes(); }

 private:
  [[nodiscard]] bool has_groups() const { return index_.keys().size() > 1; }
  void insert(const Array<uint32_t>& groups, const Column& values) {
    const std::array keys = {Column::of(Type::Int, groups, values.size()), values};
    index_.insert(std::span(keys).last(index_.keys().size()), nullptr, Array<uint32_t>(values.size()).data());
  }
  [[nodiscard]] std::span<const uint32_t> groups() const {
    return {index_.keys()[0].data<uint32_t>(), index_.size()};
  }

  size_t groups_ = 0;
  KeyIndex index_{1};  // Of values or, once there are several groups, of a group and a value.
};

class DistinctCount final : public OrdinalAccumulator {
 public:
  Column result(int variant) override {
    if (general_) return general_->result(variant);
    const Array<int64_t> counts(groups_);
    for (size_t group = 0; group < groups_; ++group)
      counts[group] = static_cast<int64_t>(bitmaps_ ? bitmaps_->size_of(group) : sets_[group].size());
    return Column::of(Type::Long, counts, groups_);
  }

 private:
  [[nodiscard]] std::unique_ptr<Accumulator> start_general() const override {
    return std::make_unique<DistinctValues>();
  }

  void resize(size_t groups) override {
    if (groups == 0) {
      bitmaps_.emplace();
      sets_ = Vector<OrdinalSet>();
    }
    if (!stays_dense(groups, {0, -1})) sets_.resize(groups);
    sized_for_ = groups;
  }

  // Makes the bitmaps cover this, or else moves to sets for good.
  bool stays_dense(size_t groups, kernels::Bounds bounds) {
    constexpr size_t kBytesPerRow = 64;
    const size_t most_bytes = std::min({kBytesPerRow * rows_, size_t{32} << 20, memory::limit() / 256});
    if (bitmaps_ && !bitmaps_->cover(groups, bounds, most_bytes)) use_sets();
    return bitmaps_.has_value();
  }

  void use_sets() {
    if (!bitmaps_) return;
    sets_.resize(sized_for_);
    for (size_t group = 0; group < sized_for_; ++group) {
      bitmaps_->each(group, [&](int64_t ordinal) {
        slots_ += sets_[group].insert(ordinal, OrdinalSet::hash_of(ordinal));
      });
    }
    bitmaps_.reset();
  }

  void add_ordinals(const GroupedRows& rows, const int64_t* ordinals) override {
    rows_ += rows.size;
    if (bitmaps_ && stays_dense(groups_, kernels::bounds_of(ordinals, rows.size))) {
      return rows.each(
          [=, insert = bitmaps_->inserter()](size_t row, uint32_t group) { insert(group, ordinals[row]); });
    }
    constexpr size_t kAhead = 24;
    struct Item {
      OrdinalSet* set;
      int64_t ordinal;
      uint64_t hash;
    };
    std::array<Item, 1024> items;
    size_t count = 0;
    const auto insert_items = [&] {
      for (size_t i = 0; i < count; ++i) {
        if (i + kAhead < count) items[i + kAhead].set->prefetch(items[i + kAhead].hash);
        slots_ += items[i].set->insert(items[i].ordinal, items[i].hash);
      }
      count = 0;
    };
    rows.each([&](size_t row, uint32_t group) {
      __builtin_prefetch(&sets_[group]);
      items[count++] = {&sets_[group], ordinals[row], OrdinalSet::hash_of(ordinals[row])};
      if (count == items.size()) insert_items();
    });
    insert_items();
  }

  void merge_ordinals(const uint32_t* groups, OrdinalAccumulator& given) override {
    auto& other = static_cast<DistinctCount&>(given);
    rows_ += other.rows_;
    if (other.bitmaps_ && stays_dense(groups_, other.bitmaps_->bounds())) {
      return in_ranges(other.groups_, [&, insert = bitmaps_->inserter()](size_t begin, size_t end) {
        for (size_t k = begin; k < end; ++k)
          other.bitmaps_->each(k, [&](int64_t ordinal) { insert(groups[k], ordinal); });
      });
    }
    use_sets();
    other.use_sets();
    Vector<OrdinalSet>& others = other.sets_;
    in_ranges(others.size(), [&](size_t begin, size_t end) {
      for (size_t k = begin; k < end; ++k) {
        OrdinalSet& set = sets_[groups[k]];
        if (set.size() < others[k].size()) std::swap(set, others[k]);
        set.insert_all(std::exchange(others[k], {}));
      }
    });
    slots_ = 0;
    for (const OrdinalSet& set : sets_) slots_ += set.allocated();
  }

  // Sorted: in order of hash they would pile up in a set that grew as they came.
  void append_ordinals(size_t group, Vector<int64_t>& ordinals) const override {
    const auto append = [&](int64_t ordinal) { ordinals.push_back(ordinal); };
    if (bitmaps_) return bitmaps_->each(group, append);
    const auto first = std::ssize(ordinals);
    sets_[group].each(append);
    std::sort(ordinals.begin() + first, ordinals.end());
  }

  [[nodiscard]] size_t ordinal_bytes() const override {
    return bitmaps_ ? bitmaps_->bytes() : sets_.size() * sizeof(OrdinalSet) + slots_ * sizeof(int64_t);
  }

  size_t rows_ = 0;
  size_t sized_for_ = 0;  // How many groups the bitmaps or sets have.
  std::optional<OrdinalBitmaps> bitmaps_ = OrdinalBitmaps();
  Vector<OrdinalSet> sets_;
  size_t slots_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> distinct_count_accumulator() { return std::make_unique<DistinctCount>(); }

}  // namespace spl
