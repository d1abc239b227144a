// Saves a changed script so that its file differs as little as may be from what it was.
#pragma once

#include "syntax/script_file.h"

namespace spl::syntax {

// The text of `file`. Its form, line ends and unchanged lines are as in `original`, which is empty for a new
// script. A header line, and so row numbers, are added only if some cell needs escapes.
std::string rewritten_script(std::string_view original, const ScriptFile& file);

}  // namespace spl::syntax
