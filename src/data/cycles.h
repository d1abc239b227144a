// Counting alone never frees records that refer to each other, as they do after T.switch(boss,T).
// A cycle can only close when a container is changed, so a session watches the containers that were.
#pragma once

#include <mutex>
#include <unordered_map>

#include "base/counted.h"

namespace spl {

class CycleCollector {
 public:
  // Requires: no value of the session is in use any more.
  ~CycleCollector() {
    for (const auto& [object, reference] : watched_) object->drop_references();
  }

  // Call it when a reference to a container is stored into `container`. Any thread may.
  void watch(Counted& container);
  // Collects if memory, or the number of watched containers, has doubled since the last time.
  // Requires: no other thread is at work.
  void collect_if_grown() {
    if (has_new_) check_growth();
  }
  void collect();
  [[nodiscard]] bool watches_any() const { return !watched_.empty(); }

 private:
  void check_growth();

  std::mutex mutex_;
  std::unordered_map<Counted*, Ref<Counted>> watched_;
  bool has_new_ = false;
  size_t next_bytes_ = 0;
  size_t next_count_ = 0;
};

}  // namespace spl
