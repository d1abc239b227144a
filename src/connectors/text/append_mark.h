// A long append cannot be one write, so a kill or a crash could leave part of it. Until it is whole, a mark
// at the end of the file says where the old text ends. Cutting the mark off commits the append.
#pragma once

#include <functional>

#include "base/file.h"

namespace spl {

// The file's size, without an append that is under way or was cut short.
uint64_t committed_size(const File& file);

// Requires: the file is locked, and `old_size` is its size. `write` fills it from there up to `new_size`.
void append_whole(File& file, uint64_t old_size, uint64_t new_size, const std::function<void()>& write);

}  // namespace spl
