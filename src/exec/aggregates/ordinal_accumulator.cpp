#include "exec/aggregates/ordinal_accumulator.h"

#include "base/workers.h"
#include "exec/aggregates/kept_rows.h"
#include "exec/aggregates/ordinals.h"

namespace spl {

void OrdinalAccumulator::grow(size_t groups) {
  groups_ = groups;
  general_ ? general_->grow(groups) : resize(groups);
}

bool OrdinalAccumulator::admit(Type type) {
  if (general_) return false;
  if (type == Type::Null) return true;
  if (const Type common = common_ordinal_type(type_, type); common != Type::Mixed && common != Type::Bool) {
    type_ = common;
    return true;
  }
  const std::vector<Column> kept = type_ != Type::Null ? export_state() : std::vector<Column>();
  resize(0);
  general_ = start_general();
  general_->grow(groups_);
  if (!kept.empty())
    general_->add(GroupedRows(kept[0].lists().offsets(), 0), {&kept[0].lists().members(), 1});
  return false;
}

void OrdinalAccumulator::add(const GroupedRows& rows, std::span<const Column> inputs) {
  const Column& values = inputs[0];
  if (values.type() == Type::Null || values.size() == 0) return;
  if (!admit(values.type())) return general_->add(rows, inputs);
  add_ordinals(rows.without_nulls(values), ordinals_of(values).widened(Type::Long).data<int64_t>());
}

std::vector<Column> OrdinalAccumulator::export_state() {
  if (general_) return {general_->export_state()[0]};
  Vector<uint32_t> offsets(groups_ + 1, 0);
  Vector<int64_t> ordinals;
  for (size_t group = 0; group < groups_; ++group) {
    append_ordinals(group, ordinals);
    if (ordinals.size() > kMostRowsInMemory)
      fail("a sequence may have {} members at most", kMostRowsInMemory);
    offsets[group + 1] = static_cast<uint32_t>(ordinals.size());
  }
  return {Column::lists(make<Lists>(std::move(offsets), values_of(ordinals)))};
}

void OrdinalAccumulator::combine(const GroupedRows& rows, std::span<const Column> state) {
  Vector<uint32_t> groups;
  const Column values = unpack_lists(rows, state[0], groups);
  const Array<uint32_t> ids(groups.size());
  std::ranges::copy(groups, ids.data());
  add(GroupedRows(groups.size(), ids, false), {&values, 1});
}

void OrdinalAccumulator::merge(const GroupedRows& rows, OrdinalAccumulator& other) {
  if (other.general_ || !admit(other.type_)) return combine(rows, other.export_state());
  merge_ordinals(rows.ids(), other);
}

Column OrdinalAccumulator::values_of(std::span<const int64_t> ordinals) const {
  if (type_ == Type::Null) return Column::constant({}, ordinals.size());
  return with_integer_element(type_, [&]<class T>() {
    const Array<T> values(ordinals.size());
    // Flipping the bits of a double's ordinal once more gives the double.
    std::ranges::transform(ordinals, values.data(), [is_real = type_ == Type::Double](int64_t ordinal) {
      return static_cast<T>(is_real && ordinal < 0 ? ordinal ^ INT64_MAX : ordinal);
    });
    return Column::of(type_, values, ordinals.size());
  });
}

void OrdinalAccumulator::in_ranges(size_t groups, const std::function<void(size_t, size_t)>& work) const {
  constexpr size_t kLeastSharedBytes = size_t{1} << 20;
  constexpr size_t kMostRanges = 256;
  if (workers == nullptr || groups < 2 || ordinal_bytes() < kLeastSharedBytes) return work(0, groups);
  const size_t ranges = std::min(groups, kMostRanges);
  workers->for_each(ranges, [&](size_t range, size_t /*worker*/) {
    work(range * groups / ranges, (range + 1) * groups / ranges);
  });
}

void merge_accumulators(Accumulator& into, const GroupedRows& rows, Accumulator& other, Workers& workers) {
  auto* ordinal = dynamic_cast<OrdinalAccumulator*>(&into);
  if (ordinal == nullptr) return into.combine(rows, other.export_state());
  ordinal->workers = &workers;
  ordinal->merge(rows, static_cast<OrdinalAccumulator&>(other));
}

Column result_using(Workers& workers, Accumulator& accumulator, int variant) {
  if (auto* ordinal = dynamic_cast<OrdinalAccumulator*>(&accumulator)) ordinal->workers = &workers;
  return accumulator.result(variant);
}

}  // namespace spl
