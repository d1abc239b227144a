// Pieces of loops over a column's texts, whose bytes may lie all over memory. They rely on the padding after
// views and heaps.
#pragma once

#include <bit>

#include "data/text_view.h"

namespace spl {

inline uint64_t word_at(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Below, at or above zero. For short texts a call of memcmp costs several times as much.
inline int compare_padded(std::string_view a, std::string_view b) {
  constexpr size_t kLong = 256;
  const size_t shared = std::min(a.size(), b.size());
  if (shared > kLong) return a.compare(b);
  for (size_t at = 0; at < shared; at += 8) {
    const uint64_t differing = word_at(a.data() + at) ^ word_at(b.data() + at);
    if (differing == 0) continue;
    const size_t place = at + std::countr_zero(differing) / 8;
    if (place >= shared) break;
    return static_cast<uint8_t>(a[place]) - static_cast<uint8_t>(b[place]);
  }
  return static_cast<int>(a.size() > b.size()) - static_cast<int>(a.size() < b.size());
}

// GCC drops a call that only prefetches, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch_text(const TextView& text) {
  const char* bytes = text.view().data();
  __builtin_prefetch(bytes);
  __builtin_prefetch(bytes + std::min(text.size, 64U));
}

// Calls `visit(i)` for each i below `size`.
template <class Visit>
void visit_prefetching(const TextView* texts, size_t size, Visit visit) {
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < std::min(size, kAhead); ++i) prefetch_text(texts[i]);
  for (size_t i = 0; i < size; ++i) {
    if (i + kAhead < size) prefetch_text(texts[i + kAhead]);
    visit(i);
  }
}

}  // namespace spl
