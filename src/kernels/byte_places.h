// Where a delimiter stands in one short text.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spl::kernels {

// Sets a bit for each `byte` in `text`, in a word for each 64 bytes. False if the text has a quote or an
// opening bracket, which may hide some of them. It may read 64 bytes past the end.
bool mark_unenclosed(const char* text, size_t size, char byte, uint64_t* words);

}  // namespace spl::kernels
