// top, maxp and minp. Candidates are collected, and sorted and cut whenever they have doubled. From then on,
// a row whose first key is worse than its group's last place is dropped at a glance.
#include <numeric>

#include "data/hashing.h"
#include "data/sort_order.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/kept_rows.h"
#include "exec/aggregates/ordinals.h"

namespace spl {
namespace {

class Top final : public Accumulator {
 public:
  explicit Top(TopRule rule) : rule_(rule), kept_(rule.keys + 1) {}

  [[nodiscard]] const TopRule& rule() const { return rule_; }

  void grow(size_t groups) override { bars_.resize(groups, INT64_MAX); }

  void add(const GroupedRows& all, std::span<const Column> inputs) override {
    const GroupedRows rows = rule_.keeps_nulls ? all : all.without_nulls(inputs[0]);
    if (inputs[0].type() != Type::Null)
      type_ = rule_.keeps_nulls ? Type::Mixed : common_ordinal_type(type_, inputs[0].type());
    Vector<uint32_t> chosen(rows.size + 1);
    size_t count = 0;
    if (!has_ordinals(type_) || inputs[0].type() == Type::Null) {
      rows.each([&](size_t row, uint32_t /*group*/) { chosen[count++] = static_cast<uint32_t>(row); });
    } else {
      const Column ordinals = ordinals_of(inputs[0]).widened(Type::Long);
      const auto badness = [values = ordinals.data<int64_t>(), flip = flip()](size_t row) {
        return values[row] ^ flip;
      };
      int64_t* bars = bars_.data();
      if (rule_.count == 1)
        rows.each([=](size_t row, uint32_t group) { bars[group] = std::min(bars[group], badness(row)); });
      rows.each([&](size_t row, uint32_t group) {
        chosen[count] = static_cast<uint32_t>(row);
        count += badness(row) <= bars[group] ? 1 : 0;
      });
    }
    kept_.add(rows, inputs, {chosen.data(), count});
    if (kept_.size() > next_cut_ || kept_.bytes() > next_cut_bytes_) cut();
  }

  std::vector<Column> export_state() override {
    cut();
    return kept_.export_state(bars_.size());
  }

  void combine(const GroupedRows& rows, std::span<const Column> state) override {
    type_ = Type::Mixed;
    kept_.combine(rows, state);
  }

  Column result(int /*variant*/) override {
    cut();
    const size_t groups = bars_.size();
    const GroupOrder order(kept_.groups, groups);
    const Mask empty(groups);
    const Array<uint32_t> firsts(groups);
    uint8_t any_empty = 0;
    for (size_t g = 0; g < groups; ++g) {
      any_empty |= empty[g] = static_cast<uint8_t>(order.offsets[g] == order.offsets[g + 1]);
      firsts[g] = empty[g] != 0 ? 0 : order.offsets[g];
    }
    const Column& given = kept_.columns[rule_.keys];
    const Mask missing = any_empty != 0 ? empty : Mask();
    return rule_.gives_one ? given.gather(firsts.data(), groups, missing)
                           : Column::lists(make<Lists>(order.offsets, given)).with_nulls(missing);
  }

  [[nodiscard]] size_t bytes() const override { return kept_.bytes() + bars_.size() * sizeof(int64_t); }

 private:
  static constexpr size_t kLeastCut = 1024;
  static constexpr size_t kLeastCutBytes = size_t{4} << 20;

  [[nodiscard]] int64_t flip() const { return rule_.largest ? -1 : 0; }

  // Leaves the winners, by group and then by rank.
  void cut() {
    const size_t size = kept_.size();
    std::vector<SortKey> keys = {{kept_.group_column()}};
    for (size_t k = 0; k < rule_.keys; ++k) keys.push_back({kept_.columns[k], rule_.largest});
    keys.push_back({kept_.columns.back(), rule_.prefers_last});
    const CancelToken never;
    Array<uint32_t> order = sort_order(keys, never);
    if (!order) {
      order = Array<uint32_t>(size);
      std::iota(order.data(), order.data() + size, 0);
    }

    Mask new_rank;
    if (rule_.ties != TopRule::Ties::Cut) {
      std::vector<Column> sorted;
      for (size_t k = 0; k < rule_.keys; ++k) sorted.push_back(kept_.columns[k].gather(order.data(), size));
      new_rank = run_starts(sorted, size);
    }
    const Column ordinals =
        has_ordinals(type_) && size > 0 ? ordinals_of(kept_.columns[0]).widened(Type::Long) : Column();
    Vector<uint32_t> winners;
    for (size_t i = 0, place = 0, rank = 0; i < size; ++i) {
      const uint32_t group = kept_.groups[order[i]];
      if (i == 0 || group != kept_.groups[order[i - 1]]) place = rank = 0;
      if (++place == 1 || !new_rank || new_rank[i] != 0)
        rank = rule_.ties == TopRule::Ties::DenseRanks ? rank + 1 : place;
      if (rank > rule_.count) continue;
      winners.push_back(order[i]);
      const bool is_full = (rule_.ties == TopRule::Ties::DenseRanks ? rank : place) >= rule_.count;
      if (is_full && ordinals.size() > 0) bars_[group] = ordinals.data<int64_t>()[order[i]] ^ flip();
    }
    keys.clear();
    kept_.keep(winners);
    next_cut_ = 2 * kept_.size() + kLeastCut;
    next_cut_bytes_ = 2 * kept_.bytes() + kLeastCutBytes;
  }

  TopRule rule_;
  KeptRows kept_;
  Type type_ = Type::Null;  // Of the first key.
  Vector<int64_t> bars_;    // The worst ordinal that can still win, flipped so that less is better.
  size_t next_cut_ = kLeastCut;
  size_t next_cut_bytes_ = kLeastCutBytes;
};

}  // namespace

std::unique_ptr<Accumulator> top_accumulator(TopRule rule) { return std::make_unique<Top>(rule); }

const TopRule* top_rule_of(const Accumulator& accumulator) {
  const auto* top = dynamic_cast<const Top*>(&accumulator);
  return top != nullptr ? &top->rule() : nullptr;
}

}  // namespace spl
