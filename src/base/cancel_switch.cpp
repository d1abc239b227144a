#include "base/cancel_switch.h"

#include <thread>
#include <utility>

namespace spl {

CancelSwitch::~CancelSwitch() {
  for (Slot* slot = slots_; slot != nullptr;) delete std::exchange(slot, slot->next);
}

void CancelSwitch::request() {
  ++requests_under_way_;
  is_requested_ = true;
  for (const Slot* slot = slots_; slot != nullptr; slot = slot->next) {
    if (CancelToken* token = slot->token) token->cancel();
  }
  --requests_under_way_;
}

void CancelSwitch::attach(CancelToken& token) {
  const std::lock_guard lock(mutex_);
  Slot* slot = slots_;
  while (slot != nullptr && slot->token != nullptr) slot = slot->next;
  if (slot != nullptr) {
    slot->token = &token;
  } else {
    slots_ = new Slot{&token, slots_};
  }
  if (is_requested_) token.cancel();
}

void CancelSwitch::detach(const CancelToken& token) {
  for (Slot* slot = slots_; slot != nullptr; slot = slot->next) {
    if (slot->token == &token) slot->token = nullptr;
  }
  while (requests_under_way_ > 0) std::this_thread::yield();
}

}  // namespace spl
