#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/narrowed_few.h"
#include "exec/aggregates/scattering.h"
#include "kernels/bitmaps.h"
#include "kernels/dispatch.h"

namespace spl {
namespace {

class Count final : public Accumulator {
 public:
  void grow(size_t groups) override { counts_.resize(groups, 0); }

  void add(const GroupedRows& rows, std::span<const Column> inputs) override {
    const Column& values = inputs[0];
    int64_t* counts = counts_.data();
    const bool all_count =
        values.is_constant() ? values.constant_value().is_true()
                             : values.type() != Type::Bool && values.type() != Type::Mixed && !values.nulls();
    if (!all_count && rows.form == GroupedRows::Form::Runs) {
      add_runs(rows, values.find_true());
    } else if (!all_count && rows.form == GroupedRows::Form::Few) {
      add(NarrowedFew(rows, values.find_true()).rows(), std::array{Column::constant(Value(true), rows.size)});
    } else if (!all_count) {
      const Mask counted = values.find_true();
      rows.each(
          [counts, flags = counted.data()](size_t row, uint32_t group) { counts[group] += flags[row]; });
    } else if (rows.form == GroupedRows::Form::Few) {
      for (size_t k = 0; k < rows.few->groups.size(); ++k) counts[rows.few->groups[k]] += rows.few->counts[k];
    } else if (rows.form == GroupedRows::Form::Runs) {
      for (size_t k = 0; k + 1 < rows.offsets.size(); ++k)
        counts[rows.first_group + k] += rows.offsets[k + 1] - rows.offsets[k];
    } else {
      each_with_state(rows, counts_, [counts](size_t /*row*/, uint32_t group) { ++counts[group]; });
    }
  }

  std::vector<Column> export_state() override { return {result(0)}; }

  void combine(const GroupedRows& rows, std::span<const Column> state) override {
    const Column counts = state[0].widened(Type::Long).flattened();
    rows.each([&](size_t row, uint32_t group) { counts_[group] += counts.data<int64_t>()[row]; });
  }

  Column result(int /*variant*/) override {
    const Array<int64_t> values(counts_.size());
    std::ranges::copy(counts_, values.data());
    return Column::of(Type::Long, values, counts_.size());
  }

  [[nodiscard]] size_t bytes() const override { return counts_.size() * sizeof(int64_t); }

 private:
  // The bits before each offset are counted, so that no branch depends on a run's length.
  void add_runs(const GroupedRows& rows, const Mask& counted) {
    const size_t words = rows.size / 64 + 1;
    const Array<uint64_t> bits(words, 0);
    kernels::bits_of_mask(counted.data(), rows.size, bits.data());
    const Array<uint32_t> before(words);
    kernels::vectorized([=, bits = bits.data(), before = before.data(), offsets = rows.offsets,
                         counts = counts_.data() + rows.first_group] {
      for (uint32_t word = 0, total = 0; word < words; ++word)
        before[word] = std::exchange(total, total + std::popcount(bits[word]));
      for (uint32_t k = 1, last = 0; k < offsets.size(); ++k) {
        const uint32_t word = offsets[k] / 64;
        const uint32_t total =
            before[word] + std::popcount(bits[word] & ((uint64_t{1} << offsets[k] % 64) - 1));
        counts[k - 1] += total - std::exchange(last, total);
      }
    });
  }

  Vector<int64_t> counts_;
};

}  // namespace

std::unique_ptr<Accumulator> count_accumulator() { return std::make_unique<Count>(); }

}  // namespace spl
