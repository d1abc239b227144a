// Calls that may take long: the GIL, Ctrl-C and exceptions.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <string>
#include <utility>

#include "handles.h"

namespace esplanade {
namespace {

std::atomic<spl_cancel*> interruptible = nullptr;
struct sigaction earlier_handler{};
thread_local PyObject* cause = nullptr;

// A call of the engine that Python is waiting for.
struct Call {
  Stopper* cancel;
  nb::object ending;  // An exception that no script may catch.
};
thread_local Call* current_call = nullptr;

// Python's own handler only sets a flag, which nothing reads while a script runs. Polars puts one before it.
void on_interrupt(int number, siginfo_t* details, void* context) {
  spl_cancel_request(interruptible);
  if ((earlier_handler.sa_flags & SA_SIGINFO) != 0)
    return earlier_handler.sa_sigaction(number, details, context);
  earlier_handler.sa_handler(number);
}

class InterruptScope {
 public:
  explicit InterruptScope(spl_cancel* cancel) : is_main_(cancel != nullptr && gettid() == getpid()) {
    if (!is_main_) return;
    outer_ = interruptible.exchange(cancel);
    if (outer_ != nullptr) return;
    sigaction(SIGINT, nullptr, &earlier_handler);
    if (earlier_handler.sa_handler == SIG_IGN || earlier_handler.sa_handler == SIG_DFL) return;
    struct sigaction own = earlier_handler;
    own.sa_flags |= SA_SIGINFO;
    own.sa_sigaction = on_interrupt;
    is_installed_ = sigaction(SIGINT, &own, nullptr) == 0;
  }
  ~InterruptScope() {
    if (is_installed_) sigaction(SIGINT, &earlier_handler, nullptr);
    if (is_main_) interruptible = outer_;
  }
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  bool is_main_;
  bool is_installed_ = false;
  spl_cancel* outer_ = nullptr;
};

// As Python exits, it unwinds any other thread that asks for the GIL. That would abort the process in our
// frames, so the thread sleeps here instead. `work` is C, and throws nothing else.
template <class Work>
auto outlasting_python(Work work) {
  try {
    return work();
  } catch (...) {
    while (true) pause();
  }
}

// Returns false, with nothing done, once Python is exiting.
bool with_gil(const std::function<void()>& work) {
  if (Py_IsInitialized() == 0) return false;
  PyGILState_STATE state = outlasting_python([] { return PyGILState_Ensure(); });
  const std::unique_ptr<PyGILState_STATE, void (*)(const PyGILState_STATE*)> held(
      &state, [](const PyGILState_STATE* own) { PyGILState_Release(*own); });
  work();
  return true;
}

// Returns false if this thread has no call to end.
bool end_call_with(nb::handle exception) {
  if (current_call == nullptr) return false;
  if (!current_call->ending) current_call->ending = nb::borrow(exception);
  if (current_call->cancel != nullptr) spl_cancel_request(current_call->cancel->handle.get());
  return true;
}

nb::str decoded(const char* text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "replace"));
}

[[noreturn]] void raise(nb::handle exception) {
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

}  // namespace

nb::object from_package(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

nb::object called(nb::handle function, const nb::tuple& arguments) {
  PyObject* result = outlasting_python([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  return nb::steal(result != nullptr ? result : throw nb::python_error());
}

Unlocked::Unlocked()
    : state_(Py_IsInitialized() != 0 && PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}

Unlocked::~Unlocked() {
  if (state_ != nullptr) outlasting_python([&] { PyEval_RestoreThread(state_); });
}

void telling_python(const std::function<void()>& work) {
  with_gil([&] {
    try {
      work();
    } catch (nb::python_error& raised) {
      if (!end_call_with(raised.value())) raised.discard_as_unraisable("esplanade");
    }
  });
}

spl_error* calling_python(const std::function<void()>& work) {
  spl_error* error = nullptr;
  const bool has_run = with_gil([&] {
    try {
      work();
    } catch (nb::python_error& raised) {
      const nb::handle exception = raised.value();
      if (current_call != nullptr) Py_XSETREF(cause, exception.inc_ref().ptr());
      const char* kind = Py_TYPE(exception.ptr())->tp_name;
      const nb::object text = nb::steal(PyUnicode_FromFormat("%s: %S", kind, exception.ptr()));
      const char* message = text ? PyUnicode_AsUTF8(text.ptr()) : nullptr;
      PyErr_Clear();
      error = spl_error_new(message != nullptr ? message : kind);
      // A reader of Arrow is no call of ours, so Python must find Ctrl-C again after it.
      const bool is_pending = !raised.matches(PyExc_Exception) && !end_call_with(exception);
      if (is_pending && raised.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
    } catch (const std::exception& failure) {
      error = spl_error_new(failure.what());
    }
  });
  return has_run ? error : spl_error_new("Python is exiting");
}

void check(spl_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<spl_error, void (*)(spl_error*)> owned(error, spl_error_free);
  const nb::object earlier = nb::steal(std::exchange(cause, nullptr));
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  const spl_error_kind kind = spl_error_get_kind(error);
  const char* name = kind == SPL_CANCELLED ? "Cancelled" : kind == SPL_MISUSED ? "UsageError" : "Error";
  const nb::object exception = call_package("esplanade.errors", name, decoded(spl_error_message(error)),
                                            decoded(spl_error_script(error)), decoded(spl_error_cell(error)));
  if (earlier) exception.attr("__cause__") = earlier;
  raise(exception);
}

void work_interruptibly(Stopper* cancel, const std::function<void()>& work) {
  const InterruptScope scope(cancel != nullptr ? cancel->handle.get() : nullptr);
  if (cancel != nullptr) ++cancel->calls;
  const Unlocked unlocked;
  work();
  if (cancel != nullptr) --cancel->calls;
}

void run_interruptibly(Stopper* cancel, const std::function<spl_error*()>& work) {
  spl_error* error = nullptr;
  Call call{cancel, {}};
  Call* const outer = std::exchange(current_call, &call);
  work_interruptibly(cancel, [&] { error = work(); });
  current_call = outer;
  if (error != nullptr && !call.ending) check(error);
  spl_error_free(error);
  Py_CLEAR(cause);  // The script caught it.
  if (call.ending) raise(call.ending);
}

}  // namespace esplanade
