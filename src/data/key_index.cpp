#include "data/key_index.h"

#include "data/store.h"

#include <algorithm>

#include "data/hashing.h"
#include "data/order.h"
#include "kernels/dispatch.h"

namespace spl {
namespace {

constexpr size_t kPieceRows = 2048;
constexpr size_t kPrefetchAhead = 24;
// An array is used while it has at most this many slots for each key.
constexpr double kSlotsPerKey = 16;

// Calls `work(keys, active, ids)` on pieces whose scratch arrays stay in the cache.
template <class Work>
void in_pieces(std::span<const Column> keys, const uint8_t* active, uint32_t* ids, Work work) {
  const size_t size = keys[0].size();
  if (size <= kPieceRows) return work(keys, active, ids);
  std::vector<Column> piece(keys.size());
  for (size_t begin = 0; begin < size; begin += kPieceRows) {
    for (size_t k = 0; k < keys.size(); ++k)
      piece[k] = keys[k].slice(begin, std::min(kPieceRows, size - begin));
    work(piece, active != nullptr ? active + begin : nullptr, ids + begin);
  }
}

Array<uint64_t> hashes_of(std::span<const Column> keys) {
  Array<uint64_t> hashes(keys[0].size() + kPrefetchAhead, 0);
  for (const Column& key : keys) mix_hashes(key, hashes.data());
  return hashes;
}

// Leaves room for as many values again, on the side where the range grew.
KeyRange with_room(KeyRange range, const KeyRange& before) {
  constexpr int64_t kFar = int64_t{1} << 61;
  if (before.value_count() == 0 || range.bounds.min < -kFar || range.bounds.max > kFar) return range;
  const auto room = static_cast<int64_t>(range.bounds.spread());
  range.bounds = {range.bounds.min < before.bounds.min ? range.bounds.min - room : before.bounds.min,
                  range.bounds.max > before.bounds.max ? range.bounds.max + room : before.bounds.max};
  return range;
}

// `key` as integers of the range's kind. Values that equal none of that kind are cleared in `inside`.
Column in_kind_of(const KeyRange& range, const Column& key, uint8_t* inside) {
  const bool same_type = key.type() == range.type || (key.type() == Type::Int && range.type == Type::Long);
  if (key.type() == Type::Null ||
      (same_type &&
       (range.type != Type::Record || (key.holds_records() && &key.store() == range.owner.get())))) {
    return key;
  }
  const Array<int64_t> integers(key.size(), 0);
  for (size_t i = 0; i < key.size(); ++i) {
    const Value value = key.get(i);
    if (value.is_null()) continue;
    bool fits = comparable(value.type(), range.type) && range.type != Type::Null;
    if (fits && value.is(Type::Record)) {
      fits = value.counted() == range.owner.get();
      integers[i] = value.as_record().row;
    } else if (fits && is_dated(range.type)) {
      const int64_t unit = range.type == Type::Date ? kMillisPerDay : 1;
      fits = value.to_datetime().millis % unit == 0;
      integers[i] = value.to_datetime().millis / unit;
    } else if (fits && !is_integer_backed(value.type())) {
      fits = compare(value, Value(INT64_MIN)) >= 0 && compare(value, Value(INT64_MAX)) <= 0 &&
             equal(value, Value(integers[i] = value.to_long()));
    } else if (fits) {
      integers[i] = value.as_integer();
    }
    if (!fits) inside[i] = 0;
  }
  return Column::of(Type::Long, integers, key.size(), key.find_nulls());
}

}  // namespace

void KeyIndex::insert(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) {
  if (keys[0].size() == 0) return;
  choose_layout(keys, active);
  in_pieces(keys, active, ids,
            [&](auto... piece) { slots_.empty() ? insert_hashed(piece...) : insert_dense(piece...); });
}

void KeyIndex::find(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) const {
  if (size_ == 0) {
    std::fill_n(ids, keys[0].size(), kMissing);
    return;
  }
  in_pieces(keys, active, ids,
            [&](auto... piece) { slots_.empty() ? find_hashed(piece...) : find_dense(piece...); });
}

void KeyIndex::choose_layout(std::span<const Column> keys, const uint8_t* active) {
  bool fits = !slots_.empty();
  for (size_t k = 0; all_integers_ && k < keys.size(); ++k) {
    // Dictionaries change from chunk to chunk, so their codes cannot be kept.
    const auto range = keys[k].type() == Type::String ? std::nullopt : KeyRange::of(keys[k], active);
    all_integers_ = range && seen_[k].include(*range);
    fits = fits && all_integers_ && layout_[k].holds(seen_[k]);
  }
  if (fits) return;

  const double most_slots = std::min({kSlotsPerKey * static_cast<double>(size_ + keys[0].size()),
                                      static_cast<double>(memory::limit()) / 32, 0x1p31});
  // Leaving a hash table only when it must grow anyway keeps the two from taking turns.
  const bool may_change = table_.empty() || (size_ + keys[0].size()) * 2 > table_.size();
  if (all_integers_ && may_change && slot_count(seen_) <= most_slots) {
    std::vector<KeyRange> layout = seen_;
    for (size_t k = 0; k < layout_.size(); ++k) layout[k] = with_room(seen_[k], layout_[k]);
    if (slot_count(layout) <= 2 * most_slots) {
      layout_ = std::move(layout);
      return rebuild_slots();
    }
  }
  constexpr size_t kMostExpected = 16'384;
  if (table_.empty()) rebuild_table(std::bit_ceil(2 * (2 * size_ + std::min(keys[0].size(), kMostExpected))));
}

void KeyIndex::rebuild_slots() {
  table_ = Vector<Entry>();
  slots_ = Vector<uint32_t>();
  slots_.assign(static_cast<size_t>(slot_count(layout_)), kMissing);
  if (size_ == 0) return;
  const Array<uint32_t> slots(size_);
  pack_slots(layout_, keys_, size_, slots.data());
  for (uint32_t id = 0; id < size_; ++id) slots_[slots[id]] = id;
}

void KeyIndex::rebuild_table(size_t capacity) {
  const Vector<Entry> old = std::exchange(table_, Vector<Entry>(capacity, Entry{0, kMissing}));
  shift_ = 64 - std::countr_zero(capacity);
  const auto place = [&](Entry entry) {
    size_t at = entry.hash >> shift_;
    while (table_[at].id != kMissing) at = (at + 1) & (capacity - 1);
    table_[at] = entry;
  };
  // Taking the empty places out first saves a mispredicted branch for each.
  std::array<Entry, 256> filled;
  for (size_t begin = 0; begin < old.size(); begin += filled.size()) {
    size_t count = 0;
    for (const Entry entry : std::span(old).subspan(begin, std::min(filled.size(), old.size() - begin))) {
      filled[count] = entry;
      count += entry.id != kMissing ? 1 : 0;
    }
    std::for_each_n(filled.begin(), count, place);
  }
  if (slots_.empty()) return;
  slots_ = Vector<uint32_t>();
  layout_.clear();
  const Array<uint64_t> hashes = hashes_of(keys_);
  for (uint32_t id = 0; id < size_; ++id) place({hashes[id], id});
}

void KeyIndex::add_keys(std::span<const Column> keys, const uint32_t* rows, size_t count) {
  if (count == 0) return;
  for (size_t k = 0; k < keys.size(); ++k) {
    Column added = keys[k].gather(rows, count);
    key_bytes_ += added.bytes();
    keys_[k].append(std::move(added));
  }
  size_ += count;
}

void KeyIndex::insert_dense(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) {
  const size_t size = keys[0].size();
  pack_slots(layout_, keys, size, ids);
  const Array<uint32_t> new_rows(size + 1);
  uint32_t* const slots = slots_.data();
  const auto first_new = static_cast<uint32_t>(size_);
  uint32_t next = first_new;
  const bool far = slots_.size() > (size_t{1} << 17);
  for (uint32_t i = 0; i < size; ++i) {
    if (far && i + 2 * kPrefetchAhead < size) __builtin_prefetch(slots + ids[i + 2 * kPrefetchAhead]);
    if (active != nullptr && active[i] == 0) {
      ids[i] = kMissing;
      continue;
    }
    uint32_t& id = slots[ids[i]];
    if (id == kMissing) {
      new_rows[next - first_new] = i;
      id = next++;
    }
    ids[i] = id;
  }
  add_keys(keys, new_rows.data(), next - first_new);
}

void KeyIndex::find_dense(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) const {
  const size_t size = keys[0].size();
  const Mask inside(size, 1);
  if (active != nullptr) std::copy_n(active, size, inside.data());
  std::vector<Column> integers;
  integers.reserve(keys.size());
  for (size_t k = 0; k < keys.size(); ++k) integers.push_back(in_kind_of(layout_[k], keys[k], inside.data()));
  pack_slots(layout_, integers, size, ids, inside.data());
  const uint32_t* slots = slots_.data();
  for (size_t i = 0; i < size; ++i) {
    const uint32_t keep = 0U - inside[i];
    ids[i] = slots[ids[i] & keep] | ~keep;
  }
}

void KeyIndex::insert_hashed(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) {
  const size_t size = keys[0].size();
  if ((size_ + size) * 2 > table_.size()) rebuild_table(std::bit_ceil((size_ + size) * 2));
  const Array<uint64_t> hashes = hashes_of(keys);
  // Most known keys lie at their place or the next. Looking there takes no branch, so the loads overlap.
  const Array<uint32_t> unsettled(size + 1);
  size_t unsettled_count = 0;
  const Entry* table = table_.data();
  const size_t last_place = table_.size() - 1;
  const int shift = shift_;
  for (uint32_t i = 0; i < size; ++i) {
    const uint64_t hash = hashes[i];
    // Two entries may straddle two lines of the cache.
    const Entry* ahead = table + (hashes[i + kPrefetchAhead] >> shift);
    __builtin_prefetch(ahead);
    __builtin_prefetch(reinterpret_cast<const char*>(ahead) + 2 * sizeof(Entry) - 1);
    const Entry first = table[hash >> shift];
    const Entry second = table[((hash >> shift) + 1) & last_place];
    const uint32_t is_first = 0U - static_cast<uint32_t>(first.hash == hash);
    const uint32_t is_second = 0U - static_cast<uint32_t>(second.hash == hash);
    const uint32_t counts = active != nullptr ? active[i] : 1;
    const uint32_t id = (first.id & is_first) | ((second.id | ~is_second) & ~is_first);
    ids[i] = id | (counts - 1);
    unsettled[unsettled_count] = i;
    unsettled_count += static_cast<uint32_t>(id == kMissing) & counts;
  }
  const Array<uint32_t> new_rows(size);
  size_t added = 0;
  for (const uint32_t i : std::span(unsettled.data(), unsettled_count)) {
    Entry& entry = table_[probe(hashes[i])];
    if (entry.id == kMissing) {
      entry = {hashes[i], static_cast<uint32_t>(size_ + added)};
      new_rows[added++] = i;
    }
    ids[i] = entry.id;
  }
  add_keys(keys, new_rows.data(), added);
  for (const uint32_t row : collisions(keys, ids)) {
    Entry& entry = table_[locate(keys, row, hashes[row])];
    if (entry.id == kMissing) {
      entry = {hashes[row], static_cast<uint32_t>(size_)};
      add_keys(keys, &row, 1);
    }
    ids[row] = entry.id;
  }
}

void KeyIndex::find_hashed(std::span<const Column> keys, const uint8_t* active, uint32_t* ids) const {
  const Array<uint64_t> hashes = hashes_of(keys);
  for (size_t i = 0, size = keys[0].size(); i < size; ++i) {
    __builtin_prefetch(&table_[hashes[i + kPrefetchAhead] >> shift_]);
    ids[i] = active != nullptr && active[i] == 0 ? kMissing : table_[probe(hashes[i])].id;
  }
  for (const uint32_t row : collisions(keys, ids)) ids[row] = table_[locate(keys, row, hashes[row])].id;
}

Vector<uint32_t> KeyIndex::collisions(std::span<const Column> keys, const uint32_t* ids) const {
  Vector<uint32_t> rows;
  const auto plain = [](const Column& column) { return is_integer(column.type()) && !column.nulls(); };
  if (size_ == 0 || (keys.size() == 1 && plain(keys[0]) && plain(keys_[0]))) return rows;
  const size_t size = keys[0].size();
  const Array<uint32_t> candidates(size);
  const Mask same(size);
  kernels::vectorized([=, candidates = candidates.data(), same = same.data()] {
    for (size_t i = 0; i < size; ++i) {
      same[i] = ids[i] != kMissing ? 1 : 0;
      candidates[i] = ids[i] != kMissing ? ids[i] : 0;
    }
  });
  for (size_t k = 0; k < keys.size(); ++k)
    keep_equal_rows(keys[k], keys_[k].gather(candidates.data(), size), same.data());
  for (uint32_t i = 0; i < size; ++i) {
    if ((same[i] == 0) & (ids[i] != kMissing)) rows.push_back(i);
  }
  return rows;
}

size_t KeyIndex::locate(std::span<const Column> keys, size_t row, uint64_t hash) const {
  for (size_t place = hash >> shift_;; place = (place + 1) & (table_.size() - 1)) {
    const Entry entry = table_[place];
    if (entry.id == kMissing) return place;
    bool same = entry.hash == hash;
    for (size_t k = 0; same && k < keys.size(); ++k) same = equal(keys[k].get(row), keys_[k].get(entry.id));
    if (same) return place;
  }
}

}  // namespace spl
