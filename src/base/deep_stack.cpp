#include "base/deep_stack.h"

#include <pthread.h>

#include <future>

namespace spl {
namespace {

constexpr size_t stack_size() {
#ifdef __has_feature
#if __has_feature(address_sanitizer)
  return size_t{60} << 20;  // ASan cannot unwind more than 64 MB.
#endif
#endif
  return size_t{256} << 20;  // Address space: only the pages in use take memory.
}

}  // namespace

void run_on_deep_stack(const std::function<void()>& work) {
  using Task = std::packaged_task<void()>;
  Task task(work);
  const auto perform = [](void* posted) -> void* {
    (*static_cast<Task*>(posted))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size());
  if (pthread_t thread; pthread_create(&thread, &attributes, perform, &task) == 0) {
    pthread_join(thread, nullptr);
  } else {
    task();  // Address space is limited, so recursion will be refused sooner.
  }
  pthread_attr_destroy(&attributes);
  task.get_future().get();
}

}  // namespace spl
