// esProc's command line, which the program takes when its name is `esprocx`.
#pragma once

#include "cli/command_line.h"
#include "cli/console.h"

namespace spl::cli {

// Both throw as their counterparts for `spl` do.
Request parse_esprocx(int argc, const char* const* argv);
void run_esprocx(const EsprocxRequest& request, Console& console);

}  // namespace spl::cli
