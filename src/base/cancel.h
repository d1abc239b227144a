// Long loops check a CancelToken, so that Ctrl-C or a host program can stop a script promptly.
#pragma once

#include <atomic>
#include <exception>

namespace spl {

// Not an Error: a script's `try` must not catch it.
struct Cancelled : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

class CancelToken {
 public:
  // Safe in a signal handler.
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  void reset() { cancelled_.store(false, std::memory_order_relaxed); }
  [[nodiscard]] bool is_cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  void check() const {
    if (is_cancelled()) throw Cancelled();
  }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace spl
