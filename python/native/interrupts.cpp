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
struct sigaction python_handler {};
thread_local PyObject* cause = nullptr;

// Python's own handler only sets a flag, which nothing reads while a script runs.
void on_interrupt(int number) {
  spl_cancel_request(interruptible);
  python_handler.sa_handler(number);
}

class InterruptScope {
 public:
  explicit InterruptScope(spl_cancel* cancel) {
    if (cancel == nullptr || interruptible != nullptr || gettid() != getpid()) return;
    sigaction(SIGINT, nullptr, &python_handler);
    const auto handler = python_handler.sa_handler;
    if (handler == SIG_IGN || handler == SIG_DFL || (python_handler.sa_flags & SA_SIGINFO) != 0) return;
    struct sigaction own = python_handler;
    own.sa_handler = on_interrupt;
    interruptible = cancel;
    is_installed_ = sigaction(SIGINT, &own, nullptr) == 0;
  }
  ~InterruptScope() {
    if (!is_installed_) return;
    sigaction(SIGINT, &python_handler, nullptr);
    interruptible = nullptr;
  }
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  bool is_installed_ = false;
};

nb::str decoded(const char* text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "replace"));
}

[[noreturn]] void raise(nb::handle exception) {
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

}  // namespace

nb::object from_package(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

void warn(const char* text, size_t size) {
  const nb::object category = from_package("esplanade.errors", "ScriptWarning");
  if (PyErr_WarnEx(category.ptr(), std::string(text, size).c_str(), 2) != 0) throw nb::python_error();
}

spl_error* calling_python(const std::function<void()>& work) {
  const nb::gil_scoped_acquire locked;
  try {
    work();
    return nullptr;
  } catch (nb::python_error& raised) {
    Py_XSETREF(cause, raised.value().inc_ref().ptr());
    const nb::object text = nb::steal(PyUnicode_FromFormat("%s: %S", Py_TYPE(cause)->tp_name, cause));
    const char* message = text ? PyUnicode_AsUTF8(text.ptr()) : nullptr;
    PyErr_Clear();
    return spl_error_new(message != nullptr ? message : Py_TYPE(cause)->tp_name);
  } catch (const std::exception& failure) {
    return spl_error_new(failure.what());
  }
}

void check(spl_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<spl_error, void (*)(spl_error*)> owned(error, spl_error_free);
  const nb::object earlier = nb::steal(std::exchange(cause, nullptr));
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (earlier && !nb::isinstance(earlier, PyExc_Exception)) raise(earlier);
  const spl_error_kind kind = spl_error_get_kind(error);
  const char* name = kind == SPL_CANCELLED ? "Cancelled" : kind == SPL_MISUSED ? "UsageError" : "Error";
  const nb::object exception = from_package("esplanade.errors", name)(
      decoded(spl_error_message(error)), decoded(spl_error_script(error)), decoded(spl_error_cell(error)));
  if (earlier) exception.attr("__cause__") = earlier;
  raise(exception);
}

void run_interruptibly(spl_cancel* cancel, const std::function<spl_error*()>& work) {
  spl_error* error = nullptr;
  {
    const InterruptScope scope(cancel);
    const nb::gil_scoped_release unlocked;
    error = work();
  }
  check(error);
  Py_CLEAR(cause);  // The script caught it.
}

}  // namespace esplanade
