#pragma once

#include <string>
#include <string_view>

namespace spl {

// The path of a file that is installed with the program or library that this code is in, such as
// "lib/libesplanade_parquet.so". It counts from the folder above theirs, and may not exist.
std::string installed_file(std::string_view relative);

}  // namespace spl
