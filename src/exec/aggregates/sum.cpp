#include <cmath>
#include <numeric>

#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/narrowed_few.h"
#include "exec/aggregates/scattering.h"
#include "expr/arithmetic.h"
#include "kernels/bit_packing.h"
#include "kernels/bounds.h"
#include "kernels/dispatch.h"
#include "kernels/few_groups.h"

namespace spl {
namespace {

struct RealSum {
  double high = 0;
  double low = 0;  // What rounding has lost from `high`.
  int64_t count = 0;

  void add(double value, int64_t rows) {
    const double sum = high + value;
    const double part = sum - high;
    low += (high - (sum - part)) + (value - part);
    high = sum;
    count += rows;
  }
  [[nodiscard]] double value() const { return std::isfinite(high) ? high + low : high; }
};

struct IntegerSum {
  int64_t sum = 0;
  int64_t count = 0;
};

struct DecimalSum {
  Value sum;
  int64_t count = 0;
};

// A fixed number of partial sums, so that the result is the same with any instruction set.
double sum_of(const double* values, size_t count) {
  constexpr size_t kLanes = 32;
  double total = 0;
  if (count >= 2 * kLanes) {
    total = kernels::vectorized([=] {
      std::array<double, kLanes> lanes{};
      for (size_t i = 0; i + kLanes <= count; i += kLanes) {
        for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += values[i + lane];
      }
      double sum = 0;
      for (const double lane : lanes) sum += lane;
      return sum;
    });
  }
  for (size_t i = count >= 2 * kLanes ? count / kLanes * kLanes : 0; i < count; ++i) total += values[i];
  return total;
}

template <class State, class Member>
Column member_column(Type type, const Vector<State>& states, size_t size, Member State::* member) {
  if (states.empty()) return Column::constant({}, size);
  const Array<Member> values(size);
  for (size_t g = 0; g < size; ++g) values[g] = states[g].*member;
  return Column::of(type, values, size);
}

// Each kind of number has its own array, made when the first such number comes.
class Sum final : public Accumulator {
 public:
  void grow(size_t groups) override {
    groups_ = groups;
    if (!reals_.empty()) reals_.resize(groups);
    if (!integers_.empty()) integers_.resize(groups);
    if (!carries_.empty()) carries_.resize(groups, 0);
    if (!decimals_.empty()) decimals_.resize(groups);
    if (unscaled_) unscaled_->grow(groups);
  }

  void add(const GroupedRows& all, std::span<const Column> inputs) override {
    const Type type = inputs[0].type();
    if (type == Type::Null) return;
    if (takes_unscaled(inputs[0])) return unscaled_->add(all, std::array{inputs[0].unscaled()});
    const Column values = inputs[0].flattened();
    if (type == Type::Mixed && all.form == GroupedRows::Form::Few && add_by_kind(all, values)) return;
    std::optional<NarrowedFew> present;
    if (all.form == GroupedRows::Form::Few && values.nulls() && type != Type::Bool)
      present.emplace(all, values.find_true());
    const GroupedRows rows = present               ? present->rows()
                             : type == Type::Mixed ? all
                                                   : all.without_nulls(values);
    if (type == Type::Double) return add_reals(rows, values.data<double>());
    if (type == Type::Int) return add_integers(rows, values, values.data<int32_t>());
    if (type == Type::Long) return add_integers(rows, values, values.data<int64_t>());
    const Column boxed = values.boxed();
    rows.each([&](size_t row, uint32_t group) { add_value(group, boxed.data<Value>()[row], 1); });
  }

  std::vector<Column> export_state() override {
    const bool stays_scaled = decimals_.empty() && has_short_sums();
    if (!stays_scaled) box_unscaled();
    Column decimals = stays_scaled ? scaled_sums() : Column::constant({}, decimals_.empty() ? groups_ : 0);
    for (const DecimalSum& state : decimals_) decimals.push_back(state.sum);
    Column carries = Column::constant({}, carries_.empty() ? groups_ : 0);
    for (const int64_t carry : carries_) carries.push_back(Value(carry));
    return {member_column(Type::Double, reals_, groups_, &RealSum::high),
            member_column(Type::Double, reals_, groups_, &RealSum::low),
            member_column(Type::Long, reals_, groups_, &RealSum::count),
            member_column(Type::Long, integers_, groups_, &IntegerSum::sum),
            member_column(Type::Long, integers_, groups_, &IntegerSum::count),
            std::move(carries),
            std::move(decimals),
            stays_scaled ? member_column(Type::Long, unscaled_->integers_, groups_, &IntegerSum::count)
                         : member_column(Type::Long, decimals_, groups_, &DecimalSum::count)};
  }

  void combine(const GroupedRows& rows, std::span<const Column> state) override {
    const auto longs = [&](size_t k) { return state[k].widened(Type::Long).flattened(); };
    if (state[0].type() != Type::Null) {
      reals_.resize(groups_);
      const Column high = state[0].flattened();
      const Column low = state[1].flattened();
      const Column count = longs(2);
      rows.without_nulls(high).each([&](size_t row, uint32_t group) {
        reals_[group].add(high.data<double>()[row], count.data<int64_t>()[row]);
        reals_[group].low += low.data<double>()[row];
      });
    }
    if (state[3].type() != Type::Null) combine_integers(rows, longs(3), longs(4));
    if (state[5].type() != Type::Null) {
      carries_.resize(groups_, 0);
      rows.each([&](size_t row, uint32_t group) { carries_[group] += state[5].get(row).as_integer(); });
    }
    if (takes_unscaled(state[6])) {
      unscaled_->combine_integers(rows, state[6].unscaled(), longs(7));
    } else if (state[6].type() != Type::Null) {
      rows.each([&](size_t row, uint32_t group) {
        add_value(group, state[6].get(row), state[7].get(row).as_integer());
      });
    }
  }

  Column result(int variant) override {
    const bool averages = variant == kAverage;
    if (!averages && has_short_sums() && decimals_.empty() && reals_.empty() && integers_.empty())
      return scaled_sums();
    box_unscaled();
    if (decimals_.empty() && carries_.empty() && reals_.empty() != integers_.empty()) {
      const auto mean = [](double sum, int64_t count) { return sum / static_cast<double>(count); };
      if (!reals_.empty())
        return plain(Type::Double, reals_,
                     [&](const RealSum& s) { return averages ? mean(s.value(), s.count) : s.value(); });
      if (averages)
        return plain(Type::Double, integers_,
                     [&](const IntegerSum& s) { return mean(static_cast<double>(s.sum), s.count); });
      return plain(Type::Long, integers_, [](const IntegerSum& s) { return s.sum; });
    }
    Column results;
    for (size_t group = 0; group < groups_; ++group) results.push_back(boxed_result(group, averages));
    return results;
  }

  [[nodiscard]] size_t bytes() const override {
    return reals_.size() * sizeof(RealSum) + integers_.size() * sizeof(IntegerSum) +
           decimals_.size() * 4 * sizeof(DecimalSum) + (unscaled_ ? unscaled_->bytes() : 0);
  }

 private:
  // The first Scaled column settles which places are added as integers.
  bool takes_unscaled(const Column& values) {
    if (!values.is_scaled()) return false;
    if (!unscaled_) {
      unscaled_ = std::make_unique<Sum>();
      unscaled_->grow(groups_);
      places_ = values.places();
    }
    return values.places() == places_;
  }

  [[nodiscard]] bool has_short_sums() const {
    return unscaled_ && !unscaled_->integers_.empty() && unscaled_->carries_.empty();
  }
  [[nodiscard]] Column scaled_sums() const {
    return Column::scaled(plain(Type::Long, unscaled_->integers_, [](const IntegerSum& s) { return s.sum; }),
                          places_);
  }

  void box_unscaled() {
    for (uint32_t group = 0; unscaled_ && group < unscaled_->integers_.size(); ++group) {
      const int64_t count = unscaled_->integers_[group].count;
      if (count > 0) add_value(group, Value(Decimal::from_wide(unscaled_->wide_sum(group), places_)), count);
    }
    unscaled_.reset();
  }

  [[nodiscard]] __int128 wide_sum(size_t group) const {
    return (carries_.empty() ? 0 : carries_[group]) * (static_cast<__int128>(1) << 64) + integers_[group].sum;
  }

  void combine_integers(const GroupedRows& rows, const Column& sums, const Column& counts) {
    integers_.resize(groups_);
    rows.without_nulls(sums).each([&](size_t row, uint32_t group) {
      add_integer(group, sums.data<int64_t>()[row], counts.data<int64_t>()[row]);
    });
  }

  // if(c,x,0) mixes doubles and integers. Each kind is added as a column. False if there is a third.
  bool add_by_kind(const GroupedRows& rows, const Column& boxed) {
    const size_t size = rows.size;
    const Array<double> reals(size);
    const Array<int64_t> integers(size);
    const Mask is_real(size);
    const Mask is_whole(size);
    const auto* values = boxed.data<Value>();
    for (size_t i = 0; i < size; ++i) {
      const Type type = values[i].type();
      if (type > Type::Double || type == Type::Bool) return false;
      is_real[i] = static_cast<uint8_t>(type == Type::Double);
      is_whole[i] = static_cast<uint8_t>(is_integer(type));
      reals[i] = values[i].as_double();
      integers[i] = values[i].as_integer() & -int64_t{is_whole[i]};
    }
    if (std::memchr(is_real.data(), 1, size) != nullptr)
      add_reals(NarrowedFew(rows, is_real).rows(), reals.data());
    if (std::memchr(is_whole.data(), 1, size) != nullptr)
      add_integers(NarrowedFew(rows, is_whole).rows(), Column::of(Type::Long, integers, size),
                   integers.data());
    return true;
  }

  void add_reals(const GroupedRows& rows, const double* values) {
    reals_.resize(groups_);
    RealSum* sums = reals_.data();
    if (rows.form == GroupedRows::Form::Few) {
      const GroupedRows::Few& few = *rows.few;
      std::array<double, GroupedRows::kMostFew> parts{};
      kernels::reduce_marked(kernels::Reduction::Sum, values, rows.size, few.bitmaps.data(),
                             few.groups.size(), parts.data());
      for (size_t k = 0; k < few.groups.size(); ++k) sums[few.groups[k]].add(parts[k], few.counts[k]);
    } else if (rows.form == GroupedRows::Form::Runs) {
      for (size_t k = 0; k + 1 < rows.offsets.size(); ++k) {
        const size_t count = rows.offsets[k + 1] - rows.offsets[k];
        sums[rows.first_group + k].add(sum_of(values + rows.offsets[k], count), static_cast<int64_t>(count));
      }
    } else {
      each_with_state(rows, reals_, [=](size_t row, uint32_t group) { sums[group].add(values[row], 1); });
    }
  }

  template <class T>
  void add_integers(const GroupedRows& rows, const Column& column, const T* values) {
    integers_.resize(groups_);
    if (rows.form != GroupedRows::Form::Scattered && rows.size > 0) {
      const kernels::Bounds bounds = kernels::bounds_of(values, rows.size);
      const double most = std::max(-static_cast<double>(bounds.min), static_cast<double>(bounds.max)) *
                          static_cast<double>(rows.size);
      if (most < static_cast<double>(std::numeric_limits<T>::max()) / 2)
        return add_small_integers(rows, values);
      if constexpr (sizeof(T) < sizeof(int64_t)) {
        const Column wide = column.widened(Type::Long);
        return add_integers(rows, wide, wide.data<int64_t>());
      }
    }
    each_with_state(rows, integers_, [&](size_t row, uint32_t group) { add_integer(group, values[row], 1); });
  }

  // No sum of them overflows T.
  template <class T>
  void add_small_integers(const GroupedRows& rows, const T* values) {
    if (rows.form == GroupedRows::Form::Few) {
      const GroupedRows::Few& few = *rows.few;
      std::array<T, GroupedRows::kMostFew> parts{};
      kernels::reduce_marked(kernels::Reduction::Sum, values, rows.size, few.bitmaps.data(),
                             few.groups.size(), parts.data());
      for (size_t k = 0; k < few.groups.size(); ++k) add_integer(few.groups[k], parts[k], few.counts[k]);
      return;
    }
    if (rows.offsets.size() == 2) {
      const T total = kernels::vectorized(
          [values, size = rows.size] { return std::accumulate(values, values + size, T{0}); });
      return add_integer(rows.first_group, total, static_cast<int64_t>(rows.size));
    }
    // With running totals, no branch depends on a run's length.
    const Array<T> before(rows.size + 1);
    before[0] = 0;
    std::copy_n(values, rows.size, before.data() + 1);
    kernels::running_sums(reinterpret_cast<std::make_unsigned_t<T>*>(before.data()), rows.size + 1);
    const std::span<const uint32_t> offsets = rows.offsets;
    const T* totals = before.data();
    IntegerSum* states = integers_.data() + rows.first_group;
    for (size_t k = 0; k + 1 < offsets.size(); ++k) {
      const int64_t sum = totals[offsets[k + 1]] - totals[offsets[k]];
      states[k].count += offsets[k + 1] - offsets[k];
      if (__builtin_add_overflow(states[k].sum, sum, &states[k].sum)) [[unlikely]]
        carry(rows.first_group + k, sum);
    }
  }

  void carry(size_t group, int64_t added) {
    carries_.resize(groups_, 0);
    carries_[group] += added > 0 ? 1 : -1;
  }

  void add_integer(uint32_t group, int64_t value, int64_t count) {
    IntegerSum& state = integers_[group];
    state.count += count;
    if (__builtin_add_overflow(state.sum, value, &state.sum)) [[unlikely]]
      carry(group, value);
  }

  void add_value(uint32_t group, const Value& value, int64_t count) {
    if (is_integer(value.type())) {
      if (integers_.empty()) integers_.resize(groups_);
      add_integer(group, value.as_integer(), count);
    } else if (value.is(Type::Double)) {
      if (reals_.empty()) reals_.resize(groups_);
      reals_[group].add(value.as_double(), count);
    } else if (value.is(Type::Decimal)) {
      decimals_.resize(groups_);
      decimals_[group].sum = calculate(Operator::Add, decimals_[group].sum, value);
      decimals_[group].count += count;
    } else if (!value.is_null()) {
      throw Error(fmt::format("{} cannot be added up", describe(value)),
                  "Convert it with number, or leave it out with select.");
    }
  }

  template <class State, class Result>
  Column plain(Type type, const Vector<State>& states, Result result) const {
    const Array<decltype(result(states[0]))> values(groups_);
    const Mask nulls(groups_);
    const uint8_t any_null = kernels::vectorized(
        [result, size = groups_, from = states.data(), to = values.data(), flags = nulls.data()] {
          uint8_t any = 0;
#pragma GCC ivdep
          for (size_t g = 0; g < size; ++g) {
            to[g] = result(from[g]);
            any |= flags[g] = static_cast<uint8_t>(from[g].count == 0);
          }
          return any;
        });
    return Column::of(type, values, groups_, any_null != 0 ? nulls : Mask());
  }

  [[nodiscard]] Value boxed_result(size_t group, bool averages) const {
    Value sum;
    int64_t count = 0;
    const auto include = [&](const Value& part, int64_t rows) {
      if (rows > 0) sum = calculate(Operator::Add, sum, part);
      count += rows;
    };
    const bool has_decimals = !decimals_.empty() && decimals_[group].count > 0;
    const bool has_reals = !reals_.empty() && reals_[group].count > 0;
    if (!integers_.empty()) {
      const __int128 wide = wide_sum(group);
      const bool as_real = !has_decimals && (averages || has_reals);
      include(as_real                        ? Value(static_cast<double>(wide))
              : wide == integers_[group].sum ? Value(integers_[group].sum)
                                             : Value(Decimal::from_wide(wide)),
              integers_[group].count);
    }
    if (has_reals) include(Value(reals_[group].value()), reals_[group].count);
    if (has_decimals) include(decimals_[group].sum, decimals_[group].count);
    return averages ? calculate(Operator::Divide, sum, Value(count)) : sum;
  }

  size_t groups_ = 0;
  Vector<RealSum> reals_;
  Vector<IntegerSum> integers_;
  Vector<int64_t> carries_;  // How many times 2^64 the integer sum has lost.
  Vector<DecimalSum> decimals_;
  std::unique_ptr<Sum> unscaled_;  // Of the Scaled columns that have `places_`.
  int places_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> sum_accumulator() { return std::make_unique<Sum>(); }

}  // namespace spl
