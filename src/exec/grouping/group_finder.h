// Numbers the distinct keys of a stream, and says for each batch which rows belong to which.
#pragma once

#include "exec/grouping/key_codes.h"
#include "expr/aggregate.h"

namespace spl {

class GroupFinder {
 public:
  // With no keys, all rows make one group.
  explicit GroupFinder(size_t key_count) : key_count_(key_count), index_(std::max<size_t>(key_count, 1)) {}

  // The result lasts until the next call. Its form depends on this batch alone, and so do rounding errors.
  GroupedRows find(std::span<const Column> keys, const uint8_t* active, size_t size);

  [[nodiscard]] size_t size() const { return key_count_ > 0 ? index_.size() : rows_ > 0 ? 1 : 0; }
  // They last until the next call of find().
  [[nodiscard]] std::span<const Column> keys() const;
  [[nodiscard]] size_t bytes() const;

 private:
  void insert(std::span<const Column> keys, const uint8_t* active, uint32_t* groups);
  bool choose_slots(std::span<const Column> keys, const uint8_t* active);
  GroupedRows as_few(std::span<const Column> keys, const uint32_t* slots, const uint8_t* active, size_t size);
  GroupedRows as_scattered(std::span<const Column> keys, const Array<uint32_t>& slots, const uint8_t* active,
                           size_t size);
  // Gives a group to the slots of these rows.
  void number_slots(std::span<const Column> keys, const uint32_t* slots, std::span<const uint32_t> rows);

  size_t key_count_;
  KeyIndex index_;
  // Empty, or one for each key: set where the index holds codes in place of the key's values.
  std::vector<std::optional<KeyCodes>> codes_;
  mutable std::vector<Column> decoded_keys_;
  uint64_t rows_ = 0;
  // Keys of a small range, dictionary codes among them, find their group in an array.
  std::vector<KeyRange> layout_;
  Vector<uint32_t> slot_groups_;
  Vector<uint64_t> bitmaps_;
  GroupedRows::Few few_;
};

// Throws if a key is a record of a stream, which has no identity from batch to batch.
void require_lasting_keys(std::span<const Column> keys);

}  // namespace spl
