#include "kernels/byte_places.h"

#include "kernels/highway.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/byte_places.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spl::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

bool mark_unenclosed(const char* text, size_t size, char byte, uint64_t* words) {
  const hn::CappedTag<int8_t, 64> tag;
  uint64_t openers = 0;
  for (size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const int8_t*>(text + i));
    const auto is = [&](char sought)
                        HWY_ATTR { return hn::Eq(bytes, hn::Set(tag, static_cast<int8_t>(sought))); };
    const auto bits_of = [&](auto mask) HWY_ATTR {
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
      return bits & ~uint64_t{0} >> (64 - HWY_MIN(size - i, 64));
    };
    words[i / 64] = (i % 64 == 0 ? 0 : words[i / 64]) | bits_of(is(byte)) << i % 64;
    openers |= bits_of(hn::Or(hn::Or(hn::Or(is('('), is('[')), hn::Or(is('{'), is('"'))), is('\'')));
  }
  return openers == 0;
}

}  // namespace spl::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spl::kernels {

bool mark_unenclosed(const char* text, size_t size, char byte, uint64_t* words) {
  return SPL_DISPATCH(mark_unenclosed)(text, size, byte, words);
}

}  // namespace spl::kernels
#endif
