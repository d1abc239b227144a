// What the C API's handles hold, and the guard that keeps exceptions from crossing it.
#pragma once

#include <esplanade.h>

#include "connectors/arrow/arrow_table.h"
#include "runtime/engine.h"

struct spl_error {
  spl_error_kind kind;
  std::string message;
  std::string script;
  std::string cell;
};

struct spl_engine {
  std::shared_ptr<spl::Engine> engine;
};

struct spl_script {
  std::shared_ptr<spl::Engine> engine;
  std::unique_ptr<spl::Program> program;
};

struct spl_cancel {
  std::shared_ptr<spl::CancelSwitch> cancel_switch;
};

struct spl_value final : spl::HostArgument {
  explicit spl_value(spl::HostValue given, bool is_several = false)
      : is_several(is_several), held_(std::move(given)) {}
  // Its columns are converted when they are first wanted.
  explicit spl_value(std::shared_ptr<spl::ArrowTable> table) : table_(std::move(table)) {}

  [[nodiscard]] const spl::HostValue& held() const;
  [[nodiscard]] const spl::Value& value() const { return held().value; }
  [[nodiscard]] spl::Value value_for(spl::Workspace& workspace,
                                     const std::function<spl::FieldSet()>& wanted) const override;
  [[nodiscard]] std::string_view text() const;
  // Null unless it is a record or a table.
  [[nodiscard]] const spl::Schema* schema() const;
  [[nodiscard]] const std::shared_ptr<spl::ArrowTable>& arrow_table() const { return table_; }

  bool is_several = false;

 private:
  std::shared_ptr<spl::ArrowTable> table_;
  mutable std::mutex mutex_;
  mutable spl::HostValue held_;
  mutable std::optional<std::string> text_;
};

namespace spl::api {

using Failure = std::unique_ptr<spl_error, std::integral_constant<void (*)(spl_error*), spl_error_free>>;

// Of the exception that is being handled.
spl_error* current_error() noexcept;
// From the first call of the API on, any thread may hold any value.
void expect_threads();

template <class Work>
spl_error* guarded(Work&& work) noexcept {
  try {
    expect_threads();
    work();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

template <class T>
T& given(T* pointer) {
  if (pointer == nullptr) throw UsageError("a pointer that the call needs is null");
  return *pointer;
}

// Stores a new handle of what `make` gives.
template <class Make>
spl_error* giving(spl_value** out, Make&& make) noexcept {
  return guarded([&] {
    spl_value*& place = given(out);
    place = new spl_value(make());
  });
}

Engine::Outcome run(const spl_script& script, const spl_argument* arguments, size_t count,
                    const spl_cancel* cancel, const parts::Distributor* distributor = nullptr);
// Throws if it is absurd.
size_t thread_count(size_t threads);
std::string_view bytes_at(const char* bytes, size_t size);
// Throws unless it is UTF-8.
std::string_view text_at(const char* text, size_t size);
std::string_view text_at(const char* text);

}  // namespace spl::api
