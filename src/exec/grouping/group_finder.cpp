#include "exec/grouping/group_finder.h"

#include <bit>

#include "kernels/dispatch.h"
#include "kernels/few_groups.h"

namespace spl {
namespace {

constexpr double kMostSlots = 1024;
// A hash of text costs more, so a larger array pays.
constexpr double kMostTextSlots = 1 << 20;
constexpr double kSlotsPerRow = 32;

}  // namespace

void require_lasting_keys(std::span<const Column> keys) {
  for (const Column& key : keys) {
    if (key.holds_records() && key.store().life == Store::Life::Passing) {
      throw Error("a record that comes from a cursor cannot be a key", "Use its key field, as in o.ID.");
    }
  }
}

std::span<const Column> GroupFinder::keys() const {
  if (codes_.empty()) return std::span(index_.keys()).first(key_count_);
  for (size_t k = decoded_keys_.size(); k < key_count_; ++k)
    decoded_keys_.push_back(codes_[k] ? codes_[k]->decode(index_.keys()[k]) : index_.keys()[k]);
  return decoded_keys_;
}

size_t GroupFinder::bytes() const {
  size_t total = index_.bytes() + slot_groups_.size() * sizeof(uint32_t);
  for (const std::optional<KeyCodes>& codes : codes_) total += codes ? codes->bytes() : 0;
  return total;
}

void GroupFinder::insert(std::span<const Column> keys, const uint8_t* active, uint32_t* groups) {
  for (size_t k = 0; index_.size() == 0 && keys.size() > 1 && k < keys.size(); ++k) {
    if (keys[k].form() != Column::Form::Coded) continue;
    codes_.resize(key_count_);
    codes_[k].emplace();
  }
  if (codes_.empty()) return index_.insert(keys, active, groups);
  decoded_keys_.clear();
  std::vector<Column> coded(keys.begin(), keys.end());
  for (size_t k = 0; k < keys.size(); ++k) {
    if (codes_[k]) coded[k] = codes_[k]->encode(keys[k], active);
  }
  index_.insert(coded, active, groups);
}

GroupedRows GroupFinder::find(std::span<const Column> keys, const uint8_t* active, size_t size) {
  rows_ += size;
  require_lasting_keys(keys);
  const Array<uint32_t> numbers(size);
  if (!choose_slots(keys, active)) {
    insert(keys, active, numbers.data());
    return {size, numbers, active != nullptr};
  }
  pack_slots(layout_, keys, size, numbers.data());
  return slot_groups_.size() <= GroupedRows::kMostFew ? as_few(keys, numbers.data(), active, size)
                                                      : as_scattered(keys, numbers, active, size);
}

bool GroupFinder::choose_slots(std::span<const Column> keys, const uint8_t* active) {
  std::optional<std::vector<KeyRange>> found = key_ranges(keys, active);
  if (!found) return false;
  std::vector<KeyRange>& ranges = *found;
  double most = kMostSlots;
  bool fits = !slot_groups_.empty();
  for (size_t k = 0; k < keys.size(); ++k) {
    if (ranges[k].type == Type::String)
      most = std::clamp(kSlotsPerRow * static_cast<double>(rows_), kMostSlots, kMostTextSlots);
    fits = fits && layout_[k].holds(ranges[k]);
  }
  const double count = slot_count(ranges);
  if (count > most) return false;
  const auto few = static_cast<double>(GroupedRows::kMostFew);
  if (count <= few) most = few;
  if (fits && static_cast<double>(slot_groups_.size()) <= most) return true;
  bool widens = !slot_groups_.empty();
  for (size_t k = 0; widens && k < keys.size(); ++k) widens = layout_[k].include(ranges[k]);
  if (!widens || slot_count(layout_) > most) layout_ = std::move(ranges);
  slot_groups_.assign(static_cast<size_t>(slot_count(layout_)), keys.empty() ? 0 : KeyIndex::kMissing);
  return true;
}

void GroupFinder::number_slots(std::span<const Column> keys, const uint32_t* slots,
                               std::span<const uint32_t> rows) {
  if (rows.empty()) return;
  std::vector<Column> new_keys;
  for (const Column& key : keys) new_keys.push_back(key.gather(rows.data(), rows.size()));
  const Array<uint32_t> groups(rows.size());
  insert(new_keys, nullptr, groups.data());
  for (size_t i = 0; i < rows.size(); ++i) slot_groups_[slots[rows[i]]] = groups[i];
}

GroupedRows GroupFinder::as_few(std::span<const Column> keys, const uint32_t* slots, const uint8_t* active,
                                size_t size) {
  const size_t words = kernels::bitmap_words(size);
  const size_t slot_count = slot_groups_.size();
  bitmaps_.resize(slot_count * words + 1);
  std::array<uint32_t, GroupedRows::kMostFew> counts{};
  kernels::mark_slots(slots, active, size, slot_count, bitmaps_.data(), counts.data());
  Vector<uint32_t> new_rows;
  for (size_t slot = 0; slot < slot_count; ++slot) {
    if (counts[slot] == 0 || slot_groups_[slot] != KeyIndex::kMissing) continue;
    const uint64_t* bitmap = &bitmaps_[slot * words];
    const uint64_t* word = std::find_if(bitmap, bitmap + words, [](uint64_t bits) { return bits != 0; });
    new_rows.push_back(static_cast<uint32_t>((word - bitmap) * 64 + std::countr_zero(*word)));
  }
  std::ranges::sort(new_rows);
  number_slots(keys, slots, new_rows);
  few_.bitmaps.clear();
  few_.groups.clear();
  few_.counts.clear();
  for (size_t slot = 0; slot < slot_count; ++slot) {
    if (counts[slot] == 0) continue;
    few_.bitmaps.push_back(&bitmaps_[slot * words]);
    few_.groups.push_back(slot_groups_[slot]);
    few_.counts.push_back(counts[slot]);
  }
  return {size, few_};
}

GroupedRows GroupFinder::as_scattered(std::span<const Column> keys, const Array<uint32_t>& slots,
                                      const uint8_t* active, size_t size) {
  if (active == nullptr && slot_groups_.size() <= size / 4 &&
      std::ranges::count(slot_groups_, KeyIndex::kMissing) == 0) {
    return {size, slots, slot_groups_.data()};
  }
  const Array<uint32_t> ids(size);
  const auto look_up = [&] {
    return kernels::vectorized([=, slots = slots.data(), groups = slot_groups_.data(), ids = ids.data()] {
      uint32_t most = 0;
      if (active == nullptr) {
#pragma GCC ivdep
        for (size_t i = 0; i < size; ++i) most = std::max(most, ids[i] = groups[slots[i]]);
      } else {
#pragma GCC ivdep
        for (size_t i = 0; i < size; ++i) {
          const uint32_t keep = 0U - active[i];
          const uint32_t group = groups[slots[i] & keep];
          most = std::max(most, group & keep);
          ids[i] = group | ~keep;
        }
      }
      return most != KeyIndex::kMissing;
    });
  };
  if (!look_up()) {
    Vector<uint32_t> new_rows;
    for (uint32_t i = 0; i < size; ++i) {
      if ((active != nullptr && active[i] == 0) || slot_groups_[slots[i]] != KeyIndex::kMissing) continue;
      slot_groups_[slots[i]] = 0;
      new_rows.push_back(i);
    }
    number_slots(keys, slots.data(), new_rows);
    look_up();
  }
  return {size, ids, active != nullptr};
}

}  // namespace spl
