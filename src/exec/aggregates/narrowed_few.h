// The rows of a few groups that are set in a mask too, still as bitmaps.
#pragma once

#include "expr/aggregate.h"
#include "kernels/bitmaps.h"

namespace spl {

class NarrowedFew {
 public:
  // Requires: `all` has the form Few.
  NarrowedFew(const GroupedRows& all, const Mask& keep) : size_(all.size), few_(*all.few) {
    const size_t words = kernels::bitmap_words(size_);
    bits_ = Array<uint64_t>((few_.groups.size() + 1) * words + 1, 0);
    kernels::bits_of_mask(keep.data(), size_, bits_.data());
    for (size_t k = 0; k < few_.groups.size(); ++k) {
      uint64_t* own = bits_.data() + (k + 1) * words;
      std::transform(bits_.data(), bits_.data() + words, few_.bitmaps[k], own, std::bit_and());
      few_.bitmaps[k] = own;
      few_.counts[k] = static_cast<uint32_t>(kernels::count_bits(own, words));
    }
  }

  // They last as long as this does. A group may have no rows.
  [[nodiscard]] GroupedRows rows() const { return {size_, few_}; }

 private:
  size_t size_;
  GroupedRows::Few few_;
  Array<uint64_t> bits_;
};

}  // namespace spl
