// Unpacks Snappy blocks, in which most Parquet pages come. Columns pack into copies of a few bytes each, and
// on those this takes half the time of Arrow's decoder.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace spl::kernels {

// What the block says that it unpacks to. Nothing if it cannot be so much.
std::optional<size_t> snappy_size(std::span<const uint8_t> block);
// False if the block is damaged, or does not fill `out` exactly. It touches nothing outside the two.
bool unpack_snappy(std::span<const uint8_t> block, std::span<uint8_t> out);

}  // namespace spl::kernels
