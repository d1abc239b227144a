#pragma once

#include "cli/command_line.h"
#include "cli/console.h"

namespace spl::cli {

// Serves the workbench until a signal comes.
void run_studio(const StudioRequest& request, Console& console);

}  // namespace spl::cli
