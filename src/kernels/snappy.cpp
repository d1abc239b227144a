#include "kernels/snappy.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace spl::kernels {
namespace {

// A block is its size, then elements: literal bytes, or a copy of earlier output. The low two bits of an
// element's first byte, its tag, are 0 for a literal, or say how many bytes of distance follow.
constexpr size_t kLongestShortLiteral = 60;
constexpr size_t kAtOnce = 32;
// A literal's tag and bytes, and the next tag.
constexpr ptrdiff_t kReadAhead = 66;

struct Element {
  uint16_t length;
  uint16_t high_distance;
  uint32_t distance_mask;  // Of the bytes after the tag. Zero for the rare kind that has four.
};

constexpr auto kElements = [] {
  std::array<Element, 256> all{};
  for (unsigned tag = 0; tag < all.size(); ++tag) {
    constexpr std::array<uint32_t, 4> kMasks = {0, 0xFF, 0xFFFF, 0};
    const bool is_near = tag % 4 == 1;
    all[tag] = {static_cast<uint16_t>(is_near ? 4 + tag / 4 % 8 : 1 + tag / 4),
                static_cast<uint16_t>(is_near ? tag / 32 * 256 : 0), kMasks[tag % 4]};
  }
  return all;
}();

std::optional<size_t> take_size(std::span<const uint8_t>& block) {
  size_t size = 0;
  for (size_t i = 0; i < std::min<size_t>(block.size(), 5); ++i) {
    size |= size_t{block[i] & 0x7FU} << 7 * i;
    if (block[i] >= 0x80) continue;
    block = block.subspan(i + 1);
    return size;
  }
  return std::nullopt;
}

// A compiler would make this a branch.
size_t if_zero(size_t test, size_t then, size_t otherwise) {
#ifdef __x86_64__
  __asm__("test %2, %2; cmovz %1, %0" : "+r"(otherwise) : "r"(then), "r"(test) : "cc");
  return otherwise;
#else
  return otherwise ^ ((then ^ otherwise) & (0 - static_cast<size_t>(test == 0)));
#endif
}

struct Unpacking {
  // Short elements, for as long as they come. Which kind is next cannot be predicted, so no branch asks.
  void take_short_ones() {
    const uint8_t* from = in;
    uint8_t* to = out;
    const Unpacking ends = *this;  // A store of bytes could change the members, for all a compiler knows.
    for (size_t tag = *from;
         ends.in_end - from > kReadAhead && ends.out_end - to >= static_cast<ptrdiff_t>(kAtOnce);) {
      const Element element = kElements[tag];
      uint32_t after = 0;
      std::memcpy(&after, from + 1, sizeof after);
      const size_t kind = tag % 4;
      const size_t distance = (after & element.distance_mask) | element.high_distance;
      const auto pick = [kind](size_t literal, size_t copy) { return if_zero(kind, literal, copy); };
      if (element.length > kAtOnce || pick(kAtOnce, distance) < element.length ||
          distance > static_cast<size_t>(to - ends.out_begin)) [[unlikely]] {
        break;
      }
      const uintptr_t source =
          pick(reinterpret_cast<uintptr_t>(from + 1), reinterpret_cast<uintptr_t>(to - distance));
      std::array<uint8_t, kAtOnce> bytes;
      std::memcpy(bytes.data(), reinterpret_cast<const void*>(source),
                  kAtOnce);  // NOLINT(performance-no-int-to-ptr)
      std::memcpy(to, bytes.data(), kAtOnce);
      to += element.length;
      // Each tag waits for the one before, so both candidates are loaded at once.
      const size_t step = pick(tag / 4 + 2, kind + 1);
      tag = pick(from[tag / 4 + 2], from[kind + 1]);
      from += step;
    }
    in = from;
    out = to;
  }

  bool take_any() {
    const size_t tag = *in++;
    const size_t kind = tag % 4;
    size_t length = kElements[tag].length;
    const size_t follow = kind == 0 ? length - std::min(length, kLongestShortLiteral) : kind == 3 ? 4 : kind;
    if (follow > static_cast<size_t>(in_end - in)) return false;
    size_t number = 0;
    for (size_t i = 0; i < follow; ++i) number |= size_t{*in++} << 8 * i;
    if (kind == 0 && follow > 0) length = number + 1;
    if (length > static_cast<size_t>(out_end - out)) return false;
    if (kind == 0) {
      if (length > static_cast<size_t>(in_end - in)) return false;
      std::memcpy(out, in, length);
      in += length;
      out += length;
      return true;
    }
    const size_t distance = number | kElements[tag].high_distance;
    if (distance == 0 || distance > static_cast<size_t>(out - out_begin)) return false;
    // A copy that overlaps itself repeats a pattern, of which each round has twice as much.
    for (const uint8_t* const pattern = out - distance; length > 0;) {
      const size_t count = std::min(length, static_cast<size_t>(out - pattern));
      std::memcpy(out, pattern, count);
      out += count;
      length -= count;
    }
    return true;
  }

  const uint8_t* in;
  const uint8_t* const in_end;
  uint8_t* const out_begin;
  uint8_t* out;
  uint8_t* const out_end;
};

}  // namespace

std::optional<size_t> snappy_size(std::span<const uint8_t> block) {
  constexpr size_t kMostPerByte = 22;  // Three bytes copy 64.
  const std::optional<size_t> size = take_size(block);
  return size && *size <= block.size() * kMostPerByte ? size : std::nullopt;
}

bool unpack_snappy(std::span<const uint8_t> block, std::span<uint8_t> out) {
  if (take_size(block) != out.size()) return false;
  Unpacking state{block.data(), block.data() + block.size(), out.data(), out.data(), out.data() + out.size()};
  while (state.in < state.in_end) {
    state.take_short_ones();
    if (!state.take_any()) return false;
  }
  return state.out == state.out_end;
}

}  // namespace spl::kernels
