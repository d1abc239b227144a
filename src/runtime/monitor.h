// What a session shows of a script while it runs: the current cell, and the profile.
#pragma once

#include <chrono>
#include <map>

#include "expr/workspace.h"
#include "runtime/session.h"

namespace spl {

class Environment;

struct Monitor final : Workspace::State {
  static constexpr uint32_t kNoCell = UINT32_MAX;

  [[nodiscard]] bool is_lasting() const override { return true; }

  std::atomic<uint32_t> cell = kNoCell;
  bool profiles = false;
  std::map<size_t, CellProfile> profile;
  // With `profiles`, a debugger's way to take each step itself, in place of the profile.
  std::function<void(Environment&, size_t cell, bool ends_block, const std::function<void()>& step)>
      around_step;
};

// Adds what happens during its life to a cell's profile.
class ProfiledRun {
 public:
  ProfiledRun(CellProfile& profile, const Counters& counters, const Value& cell_value);
  ~ProfiledRun();
  ProfiledRun(const ProfiledRun&) = delete;
  ProfiledRun& operator=(const ProfiledRun&) = delete;

 private:
  CellProfile& profile_;
  const Counters& counters_;
  const Value& cell_value_;
  CellProfile before_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace spl
