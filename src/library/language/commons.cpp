#include "library/language/commons.h"

#include "base/error.h"

namespace spl {
namespace {

const SharedFacilities::Token& this_thread() {
  thread_local const auto token = std::make_shared<const int>();
  return token;
}

}  // namespace

bool SharedFacilities::Holder::is(const Token& this_run) const {
  return thread.lock() == this_thread() && run.lock() == this_run;
}

bool SharedFacilities::take_lock(const std::string& name, const Token& run,
                                 std::chrono::steady_clock::time_point deadline, const CancelToken& cancel) {
  std::unique_lock guard(mutex_);
  while (true) {
    std::erase_if(holders_,
                  [](const auto& held) { return held.second.thread.expired() || held.second.run.expired(); });
    const auto found = holders_.find(name);
    if (found == holders_.end() || found->second.is(run)) break;
    const auto now = std::chrono::steady_clock::now();
    if (deadline - now > std::chrono::years(1) && found->second.thread.lock() == this_thread()) {
      throw Error(
          fmt::format("lock {} would never be free, as an unfinished run on this thread holds it", name),
          "Let go of it with lock@u first.");
    }
    if (now >= deadline) return false;
    cancel.check();
    released_.wait_until(guard, std::min(deadline, now + kPatience));
  }
  holders_[name] = {this_thread(), run};
  return true;
}

bool SharedFacilities::release_lock(const std::string& name, const Token& run) {
  const std::lock_guard guard(mutex_);
  const auto found = holders_.find(name);
  if (found == holders_.end() || !found->second.is(run)) return false;
  holders_.erase(found);
  released_.notify_all();
  return true;
}

void SharedFacilities::register_script(const std::string& name, const std::string& path) {
  const std::lock_guard guard(mutex_);
  scripts_[name] = path;
}

std::optional<std::string> SharedFacilities::registered_script(const std::string& name) {
  const std::lock_guard guard(mutex_);
  const auto found = scripts_.find(name);
  return found != scripts_.end() ? std::optional(found->second) : std::nullopt;
}

void SharedFacilities::register_function(const std::string& name, HostFunction function) {
  const std::lock_guard guard(mutex_);
  functions_[name].swap(function);  // The old one goes after the lock, as that may call the host.
}

SharedFacilities::HostFunction SharedFacilities::host_function(const std::string& name) {
  const std::lock_guard guard(mutex_);
  const auto found = functions_.find(name);
  return found != functions_.end() ? found->second : nullptr;
}

}  // namespace spl
