// The objects in memory that a spill refers to by number. It keeps them alive. Threads may share it.
#pragma once

#include <mutex>
#include <unordered_map>

#include "storage/bytes.h"

namespace spl::storage {

class Pins {
 public:
  uint32_t add(Counted& object) {
    const std::lock_guard lock(mutex_);
    if (const auto found = numbers_.find(&object); found != numbers_.end()) return found->second;
    objects_.emplace_back(&object);
    return numbers_[&object] = static_cast<uint32_t>(objects_.size() - 1);
  }

  size_t size() {
    const std::lock_guard lock(mutex_);
    return objects_.size();
  }

  template <class T>
  Ref<T> get(uint32_t number) {
    const std::lock_guard lock(mutex_);
    T* object = number < objects_.size() ? dynamic_cast<T*>(objects_[number].get()) : nullptr;
    require_format(object != nullptr);
    return Ref<T>(object);
  }

 private:
  std::mutex mutex_;
  Vector<Ref<Counted>> objects_;
  std::unordered_map<const Counted*, uint32_t> numbers_;
};

}  // namespace spl::storage
