// A set of integers for each group, as bits over one range that they all share.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "base/memory.h"
#include "kernels/bounds.h"

namespace spl {

class OrdinalBitmaps {
 public:
  // Makes room for so many groups, with members in `bounds` too, which may be empty. False, with nothing
  // changed, if that takes more than `most_bytes`.
  bool cover(size_t groups, kernels::Bounds bounds, size_t most_bytes) {
    int64_t first = first_;
    int64_t end = first_ + width_;
    if (bounds.min <= bounds.max) {
      const int64_t low = bounds.min >> 6;
      const int64_t high = (bounds.max >> 6) + 1;
      // A range that has grown is likely to grow again.
      if (width_ == 0 || low < first) first = low - width_ / 2;
      if (width_ == 0 || high > end) end = high + width_ / 2;
    }
    if (static_cast<__int128>(end - first) * groups > most_bytes / sizeof(uint64_t)) return false;
    if (end - first != width_) {
      Vector<uint64_t> wider(groups * (end - first), 0);
      for (size_t group = 0; width_ > 0 && group < groups_; ++group)
        std::ranges::copy(words_of(group), &wider[group * (end - first) + (first_ - first)]);
      words_ = std::move(wider);
    }
    first_ = first;
    width_ = end - first;
    groups_ = groups;
    words_.resize(groups * width_, 0);
    return true;
  }

  // All that it covers.
  [[nodiscard]] kernels::Bounds bounds() const {
    const auto clamped = [](int64_t word) { return std::clamp(word, INT64_MIN >> 6, INT64_MAX >> 6) * 64; };
    return width_ > 0 ? kernels::Bounds{clamped(first_), clamped(first_ + width_ - 1)}
                      : kernels::Bounds{0, -1};
  }
  [[nodiscard]] size_t bytes() const { return words_.size() * sizeof(uint64_t); }

  // A function of a group and an ordinal that is covered. It lasts until the next cover().
  [[nodiscard]] auto inserter() {
    return [words = words_.data(), first = first_, width = width_](uint32_t group, int64_t ordinal) {
      words[group * width + ((ordinal >> 6) - first)] |= uint64_t{1} << (ordinal & 63);
    };
  }

  [[nodiscard]] size_t size_of(size_t group) const {
    size_t size = 0;
    for (const uint64_t word : words_of(group)) size += std::popcount(word);
    return size;
  }

  // In rising order.
  template <class Visit>
  void each(size_t group, Visit visit) const {
    for (int64_t k = 0; k < width_; ++k) {
      for (uint64_t bits = words_of(group)[k]; bits != 0; bits &= bits - 1)
        visit((first_ + k) * 64 + std::countr_zero(bits));
    }
  }

 private:
  [[nodiscard]] std::span<const uint64_t> words_of(size_t group) const {
    return std::span(words_).subspan(group * width_, width_);
  }

  Vector<uint64_t> words_;
  size_t groups_ = 0;
  // Both in words.
  int64_t first_ = 0;
  int64_t width_ = 0;
};

}  // namespace spl
