// Making views of many short texts.
#pragma once

#include "data/text_view.h"

namespace spl {

// As TextView::of(), with no branch on the size. It reads 12 bytes however short the text is.
inline void put_padded_view(const void* text, uint32_t size, TextView& view) {
  uint32_t front = 0;
  uint64_t back = 0;
  std::memcpy(&front, text, sizeof front);
  std::memcpy(&back, static_cast<const char*>(text) + sizeof front, sizeof back);
  struct Kept {
    uint64_t front;
    uint64_t back;
    uint64_t pointer;
  };
  static constexpr auto kKept = [] {
    std::array<Kept, TextView::kLongestInline + 2> masks{};
    for (size_t length = 0; length <= TextView::kLongestInline; ++length) {
      for (size_t i = 0; i < length; ++i)
        (i < 4 ? masks[length].front : masks[length].back) |= uint64_t{0xFF} << (8 * (i < 4 ? i : i - 4));
    }
    masks.back() = {UINT32_MAX, 0, UINT64_MAX};
    return masks;
  }();
  const Kept& kept = kKept[std::min<size_t>(size, kKept.size() - 1)];
  const uint64_t first = size | (front & kept.front) << 32;
  const uint64_t second = (back & kept.back) | (reinterpret_cast<uintptr_t>(text) & kept.pointer);
  std::memcpy(&view, &first, sizeof first);
  std::memcpy(view.bytes.data() + sizeof front, &second, sizeof second);
}

}  // namespace spl
