#pragma once

#include <functional>

namespace spl {

// Runs `work` on a thread whose stack allows deep recursion in scripts, waits, and rethrows what it threw.
void run_on_deep_stack(const std::function<void()>& work);

}  // namespace spl
