// The C API's handles and errors, as C++ and Python have them.
#pragma once

#include <esplanade.h>
#include <nanobind/nanobind.h>

#include <atomic>
#include <functional>
#include <memory>

namespace esplanade {

namespace nb = nanobind;

// Lets go of the GIL meanwhile, if this thread has it.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  PyThreadState* state_;
};

// Freeing may wait for a thread that wants the GIL.
template <auto kFree>
struct FreeUnlocked {
  void operator()(auto* handle) const {
    const Unlocked unlocked;
    kFree(handle);
  }
};

struct FreeValue {
  void operator()(spl_value* value) const {
    // Only these can hold a session, or another library's arrays.
    spl_value_type(value) >= SPL_SEQUENCE ? FreeUnlocked<spl_value_free>()(value) : spl_value_free(value);
  }
};

using Value = std::unique_ptr<spl_value, FreeValue>;

// What stops a run, and later the reading of its cursors.
struct Stopper {
  std::unique_ptr<spl_cancel, void (*)(spl_cancel*)> handle{spl_cancel_new(), spl_cancel_free};
  std::atomic<int> calls = 0;  // Under way.
};
using Cancel = std::shared_ptr<Stopper>;

// A table or cursor.
struct Rows {
  std::shared_ptr<spl_value> value;
  Cancel cancel;  // Of the run that gave it.
};

// Raises the Python exception for an error, and frees it. It does nothing for null.
void check(spl_error* error);

// What a function of the C API stores in its last argument.
template <class Function, class... Arguments>
Value made_by(Function function, Arguments... arguments) {
  spl_value* value = nullptr;
  check(function(arguments..., &value));
  return Value(value);
}

nb::object from_package(const char* module, const char* name);
// Python's code is called through this alone: see outlasting_python().
nb::object called(nb::handle function, const nb::tuple& arguments = nb::tuple());
template <class... Arguments>
nb::object call_package(const char* module, const char* name, Arguments&&... arguments) {
  return called(from_package(module, name), nb::make_tuple(std::forward<Arguments>(arguments)...));
}

// conversions.cpp
nb::object to_python(Value value, const Cancel& cancel = nullptr);
nb::list members_of(const spl_value* sequence, const Cancel& cancel = nullptr);
nb::str text_of(const spl_value* value);
// Null for None.
std::shared_ptr<spl_value> from_python(nb::handle object);
ArrowArrayStream& stream_in(nb::handle capsule);
nb::capsule arrow_stream_of(const Rows& rows);

// interrupts.cpp
// Runs `work` without the GIL, and raises its error. On the main thread, Ctrl-C requests `cancel`.
void run_interruptibly(Stopper* cancel, const std::function<spl_error*()>& work);
// The same for a caller that is no Python, and may lack the GIL. It raises nothing.
void work_interruptibly(Stopper* cancel, const std::function<void()>& work);
// Runs `work` with the GIL. Its exception ends this thread's run, which raises it.
void telling_python(const std::function<void()>& work);
// Runs `work` with the GIL. Its exception becomes an error, and the cause of what check() raises next.
spl_error* calling_python(const std::function<void()>& work);

// parts.cpp
spl_error* distribute_by_python(void* function, const char* plan, size_t size, uint32_t parts,
                                ArrowArrayStream* pieces);
void declare_parts(nb::module_& module);

}  // namespace esplanade
