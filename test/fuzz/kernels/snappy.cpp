// Any bytes unpack or are refused, and nothing outside the buffers is touched.
#include "kernels/snappy.h"

#include <vector>

#include "fuzz/fuzzer.h"

void spl::try_input(std::string_view input) {
  const std::vector<uint8_t> block(input.begin(), input.end());
  std::vector<uint8_t> zeros(kernels::snappy_size(block).value_or(0), 0);
  std::vector<uint8_t> ones(zeros.size(), 1);
  if (kernels::unpack_snappy(block, zeros))
    require(kernels::unpack_snappy(block, ones) && zeros == ones, "all the output comes from the block");
}
