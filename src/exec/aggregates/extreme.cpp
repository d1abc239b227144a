// min and max. Values of one plain type are kept as ordinals; anything else is boxed.
#include "data/column_blend.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/ordinals.h"
#include "exec/aggregates/scattering.h"
#include "kernels/bounds.h"
#include "kernels/few_groups.h"

namespace spl {
namespace {

template <bool kIsMax>
class Extreme final : public Accumulator {
 public:
  void grow(size_t groups) override {
    type_ == Type::Mixed ? boxed_.resize(groups) : ordinals_.resize(groups, kNone);
  }

  void add(const GroupedRows& all, std::span<const Column> inputs) override {
    const Column& given = inputs[0];
    if (given.type() == Type::Null || all.size == 0) return;
    const std::optional<int> places = given.is_scaled() ? std::optional(given.places()) : std::nullopt;
    if (type_ == Type::Null) places_ = places;
    if (places != places_) box();
    const Column values = places ? given.unscaled() : given;
    const GroupedRows rows = all.without_nulls(values);
    if (const Type type = common_ordinal_type(type_, values.type()); type != Type::Mixed) {
      if (type == type_ && add_contenders(rows, values)) return;
      const Column ordinals = ordinals_of(values);
      if (ordinals.type() == Type::Int ? add_ordinals(rows, ordinals.data<int32_t>())
                                       : add_ordinals(rows, ordinals.data<int64_t>())) {
        type_ = type;
        return;
      }
    }
    box();
    if (values.type() == Type::String) return add_texts(rows, values.flattened());
    rows.each([&](size_t row, uint32_t group) {
      Value value = given.get(row);
      if (boxed_[group].is_null() || is_better(compare(value, boxed_[group]), 0))
        boxed_[group] = std::move(value);
    });
  }

  std::vector<Column> export_state() override { return {result(0)}; }
  void combine(const GroupedRows& rows, std::span<const Column> state) override { add(rows, state); }

  Column result(int /*variant*/) override {
    const size_t size = ordinals_.size();
    if (type_ == Type::Null) return Column::constant({}, size);
    if (type_ == Type::Mixed) {
      Column results;
      for (const Value& value : boxed_) results.push_back(value);
      return results;
    }
    const Mask nulls(size);
    uint8_t any_null = 0;
    Column best = with_integer_element(type_, [&]<class T>() {
      const Array<T> values(size);
      for (size_t g = 0; g < size; ++g) {
        const int64_t ordinal = ordinals_[g];
        any_null |= nulls[g] = static_cast<uint8_t>(ordinal == kNone);
        // The map from a double's bits to its ordinal is its own inverse.
        values[g] = static_cast<T>(
            type_ == Type::Double ? ordinal ^ static_cast<int64_t>(static_cast<uint64_t>(ordinal >> 63) >> 1)
                                  : ordinal);
        if (ordinal == kNone) values[g] = 0;
      }
      return Column::of(type_, values, size, any_null != 0 ? nulls : Mask());
    });
    return places_ ? Column::scaled(std::move(best), *places_) : best;
  }

  [[nodiscard]] size_t bytes() const override {
    return ordinals_.size() * sizeof(int64_t) + boxed_.size() * 4 * sizeof(Value);
  }

 private:
  static constexpr int64_t kNone = kIsMax ? INT64_MIN : INT64_MAX;

  static bool is_better(int64_t a, int64_t b) { return kIsMax ? a > b : a < b; }

  // With few groups that all have a value, hardly any row beats the worst of them, and one vector pass
  // finds those that do. False if that does not pay.
  bool add_contenders(const GroupedRows& rows, const Column& values) {
    constexpr size_t kRowsPerGroup = 16;
    if (rows.form != GroupedRows::Form::Scattered || ordinals_.size() * kRowsPerGroup > rows.size ||
        !values.is_flat())
      return false;
    const int64_t bar = kIsMax ? std::ranges::min(ordinals_) : std::ranges::max(ordinals_);
    if (bar == kNone) return false;
    const auto beats = [bar](int64_t ordinal) { return static_cast<uint8_t>(is_better(ordinal, bar)); };
    const Mask contends =
        values.type() == Type::Double
            ? transform<double, uint8_t>(values, [=](double x) { return beats(ordered_bits(x)); })
            : with_integer_element(values.type(),
                                   [&]<class T>() { return transform<T, uint8_t>(values, beats); });
    const Vector<uint32_t> chosen = rows_set(contends.data(), rows.size);
    const Column ordinals = ordinals_of(values.gather(chosen.data(), chosen.size())).widened(Type::Long);
    for (size_t i = 0; i < chosen.size(); ++i) {
      const uint32_t group = rows.id(chosen[i]);
      if (group != GroupedRows::kNoGroup && is_better(ordinals.data<int64_t>()[i], ordinals_[group]))
        ordinals_[group] = ordinals.data<int64_t>()[i];
    }
    return true;
  }

  // False if one of them is the mark of no value.
  template <class T>
  bool add_ordinals(const GroupedRows& rows, const T* values) {
    if constexpr (sizeof(T) == sizeof(int64_t)) {
      const kernels::Bounds bounds = kernels::bounds_of(values, rows.size);
      if ((kIsMax ? bounds.min : bounds.max) == kNone) return false;
    }
    int64_t* best = ordinals_.data();
    const auto offer = [best](uint32_t group, int64_t value) {
      best[group] = kIsMax ? std::max(value, +best[group]) : std::min(value, +best[group]);
    };
    if (rows.form == GroupedRows::Form::Few) {
      const GroupedRows::Few& few = *rows.few;
      std::array<T, GroupedRows::kMostFew> parts{};
      kernels::reduce_marked(kIsMax ? kernels::Reduction::Max : kernels::Reduction::Min, values, rows.size,
                             few.bitmaps.data(), few.groups.size(), parts.data());
      for (size_t k = 0; k < few.groups.size(); ++k) offer(few.groups[k], parts[k]);
    } else if (rows.form == GroupedRows::Form::Runs && rows.offsets.size() == 2) {
      const kernels::Bounds bounds = kernels::bounds_of(values, rows.size);
      offer(rows.first_group, kIsMax ? bounds.max : bounds.min);
    } else {
      each_with_state(rows, ordinals_, [=](size_t row, uint32_t group) { offer(group, values[row]); });
    }
    return true;
  }

  void add_texts(const GroupedRows& rows, const Column& texts) {
    rows.each([&](size_t row, uint32_t group) {
      const std::string_view text = texts.data<TextView>()[row].view();
      Value& best = boxed_[group];
      if (best.is_null() ||
          is_better(best.is(Type::String) ? text.compare(best.as_text()) : compare(Value(text), best), 0))
        best = Value(text);
    });
  }

  void box() {
    if (type_ == Type::Mixed) return;
    const Column values = result(0);
    for (size_t g = 0; g < values.size(); ++g) boxed_.push_back(values.get(g));
    ordinals_ = {};
    type_ = Type::Mixed;
  }

  Type type_ = Type::Null;
  std::optional<int> places_;  // If the ordinals are those of a Scaled column.
  Vector<int64_t> ordinals_;
  Vector<Value> boxed_;
};

}  // namespace

std::unique_ptr<Accumulator> extreme_accumulator(bool is_max) {
  if (is_max) return std::make_unique<Extreme<true>>();
  return std::make_unique<Extreme<false>>();
}

}  // namespace spl
