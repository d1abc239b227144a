// What a session has in common with the other sessions of its engine, and with the program that hosts them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <optional>
#include <set>

#include "expr/workspace.h"

namespace spl {

// Threads may share it.
class SharedFacilities {
 public:
  using HostFunction = std::function<Value(std::span<const Value> arguments, Workspace& caller)>;
  using Token = std::shared_ptr<const int>;

  // A lock belongs to one thread of one run, and is free once either has ended. So an error leaves nobody
  // waiting.
  bool take_lock(const std::string& name, const Token& run, std::chrono::steady_clock::time_point deadline,
                 const CancelToken& cancel);
  bool release_lock(const std::string& name, const Token& run);

  void register_script(const std::string& name, const std::string& path);
  [[nodiscard]] std::optional<std::string> registered_script(const std::string& name);
  void register_function(const std::string& name, HostFunction function);
  [[nodiscard]] HostFunction host_function(const std::string& name);

  // Set it before any script runs.
  std::function<std::optional<std::string>(const std::string& name)> locate_script = [](const std::string&) {
    return std::nullopt;
  };

 private:
  struct Holder {
    std::weak_ptr<const int> thread;
    std::weak_ptr<const int> run;

    [[nodiscard]] bool is(const Token& this_run) const;
  };

  std::mutex mutex_;
  std::condition_variable released_;
  std::map<std::string, Holder> holders_;
  std::map<std::string, std::string> scripts_;
  std::map<std::string, HostFunction> functions_;
};

struct Commons final : Workspace::State {
  [[nodiscard]] bool is_lasting() const override { return true; }

  std::shared_ptr<SharedFacilities> shared = std::make_shared<SharedFacilities>();
  SharedFacilities::Token run = std::make_shared<const int>();
  // Gives this session's changes to `env` values to the others, and takes theirs.
  std::function<void()> exchange = [] {};
  std::set<std::string> unshared_names;  // Set by env@j.
};

// How often a waiting thread looks whether it was cancelled.
inline constexpr std::chrono::milliseconds kPatience{10};

}  // namespace spl
