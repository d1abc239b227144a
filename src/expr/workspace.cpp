#include "expr/workspace.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"

namespace spl {

Workspace::~Workspace() {
  globals = {};
  states_.clear();
}

std::string Workspace::path_of(std::string_view name) const {
  if (name.empty() || name.find('\0') != std::string_view::npos) fail("\"{}\" is not a file name", name);
  std::string path(name);
  std::replace(path.begin(), path.end(), '\\', '/');
  return (std::filesystem::path(main_path) / path).string();
}

void Workspace::finish() {
  for (const auto& [type, state] : states_) state->finish();
}

void Workspace::forget_run() {
  std::erase_if(states_, [](const auto& entry) { return !entry.second->is_lasting(); });
}

void Workspace::wait(const std::function<void()>& waiting) {
  turn.unlock();
  try {
    waiting();
  } catch (...) {
    turn.lock();
    throw;
  }
  turn.lock();
}

}  // namespace spl
