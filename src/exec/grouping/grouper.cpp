#include "exec/grouping/grouper.h"

#include "data/column_blend.h"
#include "data/hashing.h"
#include "data/order.h"
#include "kernels/masks.h"

namespace spl {

Mask group_starts(Grouping grouping, std::span<const Column> keys, size_t size,
                  std::span<const Column> previous) {
  const std::span<const Column> compared = grouping == Grouping::Marked ? keys.first(keys.size() - 1) : keys;
  require_lasting_keys(compared);
  Mask starts = run_starts(compared, size);
  if (size > 0 && !previous.empty()) {
    const auto is_same = [](const Column& a, const Column& b) { return equal(a.get(0), b.get(0)); };
    starts[0] = static_cast<uint8_t>(!std::ranges::equal(compared, previous.first(compared.size()), is_same));
  }
  if (grouping == Grouping::Marked)
    kernels::mask_or(starts.data(), keys.back().find_true().data(), size, starts.data());
  return starts;
}

GroupedRows Grouper::find(std::span<const Column> keys, const uint8_t* active, size_t size) {
  if (grouping_ == Grouping::Equal) return finder_.find(keys, active, size);
  const Mask starts = group_starts(grouping_, keys, size, last_keys_);
  offsets_ = rows_set(starts.data(), size);
  last_keys_.clear();
  for (size_t k = 0; k < key_count_; ++k) {
    run_keys_[k].append(keys[k].gather(offsets_.data(), offsets_.size()));
    last_keys_.push_back(keys[k].slice(size - 1, 1));
  }
  const size_t first_group = starts[0] != 0 ? runs_ : runs_ - 1;
  runs_ += offsets_.size();
  if (starts[0] == 0) offsets_.insert(offsets_.begin(), 0);
  offsets_.push_back(static_cast<uint32_t>(size));
  return {offsets_, static_cast<uint32_t>(first_group)};
}

void Grouper::add(std::span<const Column> values, const Column& members, const uint8_t* active,
                  uint64_t position) {
  if (grouping_ != Grouping::Equal && active != nullptr) {
    std::vector<Column> kept;
    for (const Column& column : values) kept.push_back(column.filter(active));
    return add(kept, members.filter(active), nullptr, position);
  }
  if (members.size() == 0) return;
  GroupedRows rows = find(values.first(key_count_), active, members.size());
  rows.position = position;
  // New groups are numbered in the order of their first rows.
  if (tracks_order_ && first_positions_.size() < size()) {
    rows.each([&](size_t row, uint32_t group) {
      if (group == first_positions_.size()) first_positions_.push_back(static_cast<int64_t>(position + row));
    });
  }
  state_.grow(size());
  state_.add(rows, values.subspan(key_count_), members);
}

Column Grouper::first_positions() const {
  if (!tracks_order_) return Column::constant({}, size());
  const Array<int64_t> positions(size());
  std::ranges::copy(first_positions_, positions.data());
  return Column::of(Type::Long, positions, size());
}

std::vector<Column> Grouper::export_keys() {
  std::vector<Column> columns(keys().begin(), keys().end());
  columns.push_back(first_positions());
  finder_ = GroupFinder(0);
  return columns;
}

std::vector<Column> Grouper::export_state() {
  std::vector<Column> columns = export_keys();
  std::ranges::move(state_.export_state(), std::back_inserter(columns));
  return columns;
}

GroupedRows Grouper::find_exported(std::span<const Column> exported) {
  GroupedRows rows = find(exported.first(key_count_), nullptr, exported[key_count_].size());
  if (tracks_order_) {
    first_positions_.resize(size(), INT64_MAX);
    const Column positions = exported[key_count_].flattened();
    rows.each([&](size_t row, uint32_t group) {
      first_positions_[group] = std::min(first_positions_[group], positions.data<int64_t>()[row]);
    });
  }
  state_.grow(size());
  return rows;
}

void Grouper::combine(std::span<const Column> exported) {
  // In pieces, so that scratch arrays stay in the cache.
  constexpr size_t kPiece = 8192;
  const size_t total = exported[key_count_].size();
  std::vector<Column> piece(exported.size());
  for (size_t begin = 0; begin < total; begin += kPiece) {
    const size_t count = std::min(kPiece, total - begin);
    for (size_t k = 0; k < piece.size(); ++k) piece[k] = exported[k].slice(begin, count);
    state_.combine(find_exported(piece), std::span(piece).subspan(key_count_ + 1));
  }
}

void Grouper::merge(Grouper& other, Workers& workers) {
  if (other.size() > 0) state_.merge(find_exported(other.export_keys()), other.state_, workers);
}

}  // namespace spl
