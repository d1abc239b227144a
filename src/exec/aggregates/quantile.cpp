// median. Each group's ordinals lie in a chain of blocks, which never move. A cut is selected, not sorted
// for.
#include <cmath>

#include "data/sort_order.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/ordinal_accumulator.h"
#include "expr/arithmetic.h"

namespace spl {
namespace {

// The ranks of the values on both sides of a cut, which are the same unless it falls between two.
struct Cut {
  Cut(size_t size, int64_t k, int64_t n) {
    const __int128 scaled = static_cast<__int128>(size) * k;
    const auto rank = static_cast<size_t>(scaled / n);
    above = std::min(rank, size - 1);
    below = scaled % n == 0 ? rank - 1 : rank;
  }

  [[nodiscard]] Value between(const Value& low, const Value& high) const {
    if (below == above || !is_number(high.type())) return low;
    const auto half = [](const Value& value) { return calculate(Operator::Divide, value, Value(2)); };
    return calculate(Operator::Add, half(low), half(high));
  }

  size_t below;
  size_t above;
};

int64_t select_rank(Vector<int64_t>& ordinals, size_t rank) {
  std::ranges::nth_element(ordinals, ordinals.begin() + static_cast<ptrdiff_t>(rank));
  return ordinals[rank];
}

class Quantile final : public OrdinalAccumulator {
 public:
  Column result(int variant) override {
    const int64_t k = variant / kQuantileParts;
    const int64_t n = variant % kQuantileParts;
    Column results;
    if (general_) {
      const Column lists = general_->result(0);
      for (size_t group = 0; group < groups_; ++group)
        results.push_back(quantiles(lists.lists().members_of(group), k, n).get(0));
      return results;
    }
    Vector<int64_t> sides(2 * groups_, 0);
    in_ranges(groups_, [&](size_t begin, size_t end) {
      Vector<int64_t> scratch;
      for (size_t group = begin; group < end; ++group) {
        if (const size_t size = size_of(group)) select(group, size, {size, k, n}, scratch, &sides[2 * group]);
      }
    });
    const Column values = values_of(sides);
    for (size_t group = 0; group < groups_; ++group) {
      const size_t size = size_of(group);
      results.push_back(size > 0 ? Cut(size, k, n).between(values.get(2 * group), values.get(2 * group + 1))
                                 : Value());
    }
    return results;
  }

 private:
  struct Block {
    int64_t* ordinals = nullptr;
    uint32_t size = 0;
    uint32_t capacity = 0;
    size_t previous = 0;  // In `filled_`, plus one.
  };

  [[nodiscard]] std::unique_ptr<Accumulator> start_general() const override {
    return collecting_accumulator([](const Ref<Lists>& lists) { return Column::lists(lists); });
  }

  void resize(size_t groups) override {
    open_.resize(groups);
    if (groups > 0) return;
    filled_ = {};
    arenas_ = {};
  }

  void add_ordinals(const GroupedRows& rows, const int64_t* ordinals) override {
    constexpr uint32_t kLargestBlock = 4096;
    if (rows.form == GroupedRows::Form::Runs) {
      for (size_t k = 0; k + 1 < rows.offsets.size(); ++k) {
        const uint32_t size = rows.offsets[k + 1] - rows.offsets[k];
        Block& block = open_[rows.first_group + k];
        if (block.size + size > block.capacity) open_block(block, size);
        std::copy_n(ordinals + rows.offsets[k], size, block.ordinals + block.size);
        block.size += size;
      }
      return;
    }
    rows.each([&, blocks = open_.data()](size_t row, uint32_t group) {
      Block& block = blocks[group];
      if (block.size == block.capacity) [[unlikely]]
        open_block(block, std::clamp(block.size + block.size / 2, 4U, kLargestBlock));
      block.ordinals[block.size++] = ordinals[row];
    });
  }

  // Puts `next` at the head of a chain.
  void chain(Block& head, Block next) {
    if (head.size > 0) filled_.push_back(head);
    next.previous = head.size > 0 ? filled_.size() : head.previous;
    head = next;
  }

  void open_block(Block& head, uint32_t capacity) {
    constexpr size_t kLargestArena = 1'000'000;
    if (capacity > room_.size()) {
      const size_t size = std::max<size_t>(capacity, std::min(reserved_, kLargestArena));
      room_ = {arenas_.emplace_back(size).data(), size};
      reserved_ += size;
    }
    chain(head, {.ordinals = room_.data(), .capacity = capacity});
    room_ = room_.subspan(capacity);
  }

  template <class Visit>
  void each_block(size_t group, Visit visit) const {
    for (const Block* block = &open_[group];; block = &filled_[block->previous - 1]) {
      visit(*block);
      if (block->previous == 0) return;
    }
  }

  void merge_ordinals(const uint32_t* groups, OrdinalAccumulator& given) override {
    auto& other = static_cast<Quantile&>(given);
    for (size_t k = 0; k < other.groups_; ++k)
      other.each_block(k, [&](const Block& block) { chain(open_[groups[k]], block); });
    arenas_.insert(arenas_.end(), other.arenas_.begin(), other.arenas_.end());
    reserved_ += other.reserved_;
  }

  void append_ordinals(size_t group, Vector<int64_t>& ordinals) const override {
    each_block(group, [&](const Block& block) {
      ordinals.insert(ordinals.end(), block.ordinals, block.ordinals + block.size);
    });
  }

  [[nodiscard]] size_t ordinal_bytes() const override {
    return reserved_ * sizeof(int64_t) + (open_.size() + filled_.size()) * sizeof(Block);
  }

  [[nodiscard]] size_t size_of(size_t group) const {
    size_t size = 0;
    each_block(group, [&](const Block& block) { size += block.size; });
    return size;
  }

  // A sample gives two bounds that all but surely hold the cut. Leaves the ordinals between them in `near`,
  // and returns how many are lower.
  size_t gather_near(size_t group, size_t size, Cut cut, Vector<int64_t>& near) const {
    const auto step = static_cast<size_t>(2 * std::cbrt(size));
    size_t next = 0;
    each_block(group, [&](const Block& block) {
      for (; next < block.size; next += step) near.push_back(block.ordinals[next]);
      next -= block.size;
    });
    const auto margin = static_cast<size_t>(1.5 * std::sqrt(near.size()));
    const size_t place = cut.below / step;
    const int64_t low = place >= margin ? select_rank(near, place - margin) : INT64_MIN;
    const int64_t high = place + margin < near.size() ? select_rank(near, place + margin) : INT64_MAX;
    size_t lower = 0;
    size_t count = 0;
    each_block(group, [&](const Block& block) {
      near.resize(count + block.size);
      int64_t* out = near.data() + count;
      size_t below = 0;
      for (const int64_t ordinal : std::span(block.ordinals, block.size)) {
        *out = ordinal;
        out += static_cast<size_t>(ordinal >= low) & static_cast<size_t>(ordinal <= high);
        below += ordinal < low ? 1 : 0;
      }
      lower += below;
      count = out - near.data();
    });
    near.resize(count);
    return lower;
  }

  // Writes the ordinals on both sides of the cut.
  void select(size_t group, size_t size, Cut cut, Vector<int64_t>& near, int64_t* sides) const {
    constexpr size_t kLeastSampled = 512;
    near.clear();
    size_t lower = size >= kLeastSampled ? gather_near(group, size, cut, near) : 0;
    if (cut.below < lower || cut.above >= lower + near.size()) {
      lower = 0;
      near.clear();
      append_ordinals(group, near);
    }
    sides[0] = sides[1] = select_rank(near, cut.above - lower);
    if (cut.below < cut.above) sides[0] = std::ranges::max(std::span(near).first(cut.above - lower));
  }

  Vector<Block> open_;  // The head of each group's chain.
  Vector<Block> filled_;
  Vector<Array<int64_t>> arenas_;
  std::span<int64_t> room_;
  size_t reserved_ = 0;
};

}  // namespace

Column quantiles(const Column& values, std::optional<int64_t> k, int64_t n) {
  if (values.size() == 0) return Column::constant({}, 1);
  const CancelToken never;
  const Array<uint32_t> order = sort_order(ascending({&values, 1}), never);
  const auto at = [&](size_t rank) { return values.get(order ? order[rank] : rank); };
  Column results;
  for (int64_t each = k.value_or(1); each <= k.value_or(n - 1); ++each) {
    const Cut cut(values.size(), each, n);
    results.push_back(cut.between(at(cut.below), at(cut.above)));
  }
  return results;
}

std::unique_ptr<Accumulator> quantile_accumulator() { return std::make_unique<Quantile>(); }

}  // namespace spl
