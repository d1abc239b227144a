// The accumulators behind SPL's aggregates. All of them skip nulls, except first_accumulator().
#pragma once

#include "expr/aggregate.h"

namespace spl {

// Integers add exactly, and widen to a decimal. Doubles add with twice their precision, so that the order
// in which threads finish all but never shows.
inline constexpr int kSum = 0;
inline constexpr int kAverage = 1;
std::unique_ptr<Accumulator> sum_accumulator();

// It skips false too.
std::unique_ptr<Accumulator> count_accumulator();
std::unique_ptr<Accumulator> extreme_accumulator(bool is_max);
std::unique_ptr<Accumulator> first_accumulator();
std::unique_ptr<Accumulator> distinct_count_accumulator();

// The variant is the degrees of freedom that are lost: 1 for a sample, and otherwise 0.
std::unique_ptr<Accumulator> variance_accumulator();

// Keeps every value. `reduce` gets each group's as a list, in the order of their rows.
std::unique_ptr<Accumulator> collecting_accumulator(std::function<Column(const Ref<Lists>&)> reduce);

// The value k/n of the way up. The variant is k * kQuantileParts + n, where n is below kQuantileParts.
inline constexpr int kQuantileParts = 1 << 15;
std::unique_ptr<Accumulator> quantile_accumulator();
// The same of one list without nulls, for any n. With no k, all n-1 of them.
Column quantiles(const Column& values, std::optional<int64_t> k, int64_t n);

struct TopRule {
  enum class Ties : uint8_t { Cut, Ranks, DenseRanks };

  size_t count;
  size_t keys = 1;
  bool largest = false;
  Ties ties = Ties::Cut;
  bool gives_one = false;     // A member, not a list.
  bool prefers_last = false;  // Among equals.
  bool keeps_nulls = false;
};
// The inputs are the keys, and then what to give. A group with no candidate gives null.
std::unique_ptr<Accumulator> top_accumulator(TopRule rule);
// Null unless top_accumulator() made it.
const TopRule* top_rule_of(const Accumulator& accumulator);

}  // namespace spl
