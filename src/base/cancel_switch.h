// Cancels all the runs that are attached to it. request() takes no lock, so a signal handler may call it.
#pragma once

#include <mutex>

#include "base/cancel.h"

namespace spl {

class CancelSwitch {
 public:
  CancelSwitch() = default;
  ~CancelSwitch();
  CancelSwitch(const CancelSwitch&) = delete;
  CancelSwitch& operator=(const CancelSwitch&) = delete;

  void request();
  // Runs that were cancelled stay so.
  void reset() { is_requested_ = false; }
  void attach(CancelToken& token);
  // Once it returns, no request touches the token.
  void detach(const CancelToken& token);

 private:
  struct Slot {
    std::atomic<CancelToken*> token;
    Slot* next;
  };

  std::mutex mutex_;  // Among those who attach.
  std::atomic<Slot*> slots_ = nullptr;
  std::atomic<bool> is_requested_ = false;
  std::atomic<int> requests_under_way_ = 0;
};

}  // namespace spl
