// The C API in C++'s manner: handles free themselves, and errors are thrown.
#pragma once

#include <esplanade.h>

#include <memory>
#include <stdexcept>

namespace spl::jni {

struct Failure : std::runtime_error {
  explicit Failure(const char* message, spl_error_kind kind = SPL_FAILED)
      : runtime_error(message), kind(kind) {}
  spl_error_kind kind;
};

struct Free {
  void operator()(spl_value* value) const { spl_value_free(value); }
  void operator()(spl_error* error) const { spl_error_free(error); }
};

template <class Handle>
using Owned = std::unique_ptr<Handle, Free>;
using Value = Owned<spl_value>;

inline void check(spl_error* given) {
  if (const Owned<spl_error> error{given}) throw Failure(spl_error_message(given), spl_error_get_kind(given));
}

// Calls a function whose last parameter receives a value.
template <class Function, class... Arguments>
Value value_from(Function function, Arguments... arguments) {
  spl_value* value = nullptr;
  check(function(arguments..., &value));
  return Value(value);
}

}  // namespace spl::jni
