// A set of integers, in buckets that fill from the front. A bucket is searched whole, so that no branch
// depends on where in it a member lies. The first bucket is inline: most of very many sets need no more.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/error.h"
#include "base/memory.h"

namespace spl {

class OrdinalSet {
 public:
  static uint64_t hash_of(int64_t ordinal) {
    const uint64_t mixed = static_cast<uint64_t>(ordinal) * 0x9E37'79B9'7F4A'7C15;
    return (mixed ^ mixed >> 32) * 0xD6E8'FEB8'6659'FD93;
  }

  [[nodiscard]] size_t size() const { return size_t{filled_} + (has_zero_ ? 1 : 0); }
  // In slots.
  [[nodiscard]] size_t allocated() const { return buckets_.size() * kSlots; }
  [[gnu::always_inline]] void prefetch(uint64_t hash) const {
    __builtin_prefetch(buckets_.data() + place_of(hash));
  }

  // Returns how many slots it allocated.
  [[gnu::always_inline]] size_t insert(int64_t ordinal, uint64_t hash) {
    const size_t added = filled_ < most_ ? 0 : grow(size_t{filled_} + 1);
    put(ordinal, hash);
    return added;
  }

  void insert_all(const OrdinalSet& other) {
    // They come in order of hash, and would pile up in a table that grew as they came.
    if (size_t{filled_} + other.filled_ > most_) grow(size_t{filled_} + other.filled_);
    other.each([this](int64_t ordinal) { put(ordinal, hash_of(ordinal)); });
  }

  template <class Visit>
  void each(Visit visit) const {
    constexpr size_t kAtOnce = 64;
    if (has_zero_) visit(0);
    const std::span<const Bucket> all = buckets_.empty() ? std::span(&first_, 1) : std::span(buckets_);
    // Taking the empty slots out first saves a mispredicted branch for each.
    std::array<int64_t, kAtOnce * kSlots> found;
    for (size_t begin = 0; begin < all.size(); begin += kAtOnce) {
      size_t count = 0;
      for (const Bucket& bucket : all.subspan(begin, std::min(kAtOnce, all.size() - begin))) {
        std::ranges::copy(bucket, found.data() + count);
        count += used_in(bucket);
      }
      for (size_t i = 0; i < count; ++i) visit(found[i]);
    }
  }

 private:
  static constexpr size_t kSlots = 4;
  using Bucket = std::array<int64_t, kSlots>;  // Zero marks an empty slot.

  static size_t used_in(const Bucket& b) {
    return size_t{b[0] != 0} + size_t{b[1] != 0} + size_t{b[2] != 0} + size_t{b[3] != 0};
  }
  [[nodiscard]] size_t place_of(uint64_t hash) const { return hash >> 1 >> (63 - bits_); }

  // Requires: room for it.
  [[gnu::always_inline]] void put(int64_t ordinal, uint64_t hash) {
    if (ordinal == 0) {
      has_zero_ = true;
      return;
    }
    Bucket* all = buckets_.empty() ? &first_ : buckets_.data();
    for (size_t place = place_of(hash);; place = (place + 1) & (buckets_.size() - 1)) {
      Bucket& b = all[place];
      // The slot that has it, or else the first empty one.
      size_t slot = 0;
      size_t passes = 1;
#pragma GCC unroll 4
      for (const int64_t member : b) slot += passes &= size_t{member != 0} & size_t{member != ordinal};
      if (slot == kSlots) [[unlikely]]
        continue;
      filled_ += b[slot] == 0 ? 1 : 0;
      b[slot] = ordinal;
      return;
    }
  }

  [[gnu::noinline]] size_t grow(size_t size) {
    // Small sets take longer steps, which cost little memory and save most of the moving.
    constexpr size_t kSmall = 16'384;
    if (size > UINT32_MAX / 4) throw Error("there are too many distinct values to count in memory");
    OrdinalSet larger;
    const size_t least = size * 8 / 5 / kSlots + 1;
    larger.buckets_.assign(std::bit_ceil(size < kSmall ? 2 * least : least), Bucket{});
    larger.bits_ = static_cast<uint8_t>(std::countr_zero(larger.buckets_.size()));
    larger.most_ = static_cast<uint32_t>(larger.allocated() / 8 * 5);
    each([&](int64_t ordinal) { larger.put(ordinal, hash_of(ordinal)); });
    std::swap(*this, larger);
    return allocated() - larger.allocated();
  }

  Bucket first_{};  // Unused once there are others.
  Vector<Bucket> buckets_;
  uint32_t filled_ = 0;
  uint32_t most_ = kSlots;
  uint8_t bits_ = 0;
  bool has_zero_ = false;
};

}  // namespace spl
