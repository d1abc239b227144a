// The functions that run statements or text: func, call, register and eval.
#pragma once

#include "expr/function.h"

namespace spl {

class Workspace;

// Every function of the language. Built on first use, and immutable after.
const Library& standard_library();

// The names of its functions, in order.
std::vector<std::string> function_names();

// Makes the script callable by that name in this session.
void register_script(Workspace& workspace, const std::string& name, const std::string& path);

}  // namespace spl
