#include "api/handles.h"

#include "base/workers.h"
#include "connectors/text/charset.h"
#include "data/blob.h"
#include "data/value_text.h"

using namespace spl;

namespace {

spl_error out_of_memory{SPL_FAILED, "the system has no more memory"};

spl_error* error_of(spl_error_kind kind, const Error& error) {
  return new spl_error{kind, error.report(), error.script, error.cell};
}

}  // namespace

namespace spl::api {

spl_error* current_error() noexcept {
  try {
    try {
      throw;
    } catch (const UsageError& error) {
      return error_of(SPL_MISUSED, error);
    } catch (const Error& error) {
      return error_of(SPL_FAILED, error);
    } catch (const Cancelled&) {
      return error_of(SPL_CANCELLED, Error("the run was cancelled"));
    } catch (const std::bad_alloc&) {
      return &out_of_memory;
    } catch (const std::exception& error) {
      return error_of(SPL_FAILED, Error(error.what()));
    } catch (...) {
      return error_of(SPL_FAILED, Error("the run ended early"));
    }
  } catch (...) {
    return &out_of_memory;
  }
}

void expect_threads() {
  [[maybe_unused]] static const ConcurrentScope* const kNeverClosed = new ConcurrentScope;
}

Engine::Outcome run(const spl_script& script, const spl_argument* arguments, size_t count,
                    const spl_cancel* cancel, const parts::Distributor* distributor) {
  std::vector<Engine::Argument> values(count);
  for (size_t i = 0; i < count; ++i) {
    const spl_argument& argument = (&given(arguments))[i];
    values[i] = {argument.name != nullptr ? text_at(argument.name) : "", argument.value};
  }
  return script.engine->run(*script.program, values, cancel != nullptr ? cancel->cancel_switch : nullptr,
                            distributor);
}

size_t thread_count(size_t threads) {
  constexpr size_t kMostThreads = 1024;
  if (threads > kMostThreads)
    throw UsageError(fmt::format("a run may have {} threads at most", kMostThreads));
  return threads;
}

std::string_view bytes_at(const char* bytes, size_t size) {
  return size == 0 ? std::string_view() : std::string_view(&given(bytes), size);
}

std::string_view text_at(const char* text, size_t size) {
  const std::string_view bytes = bytes_at(text, size);
  if (valid_utf8_length(bytes) < size) throw UsageError("this text is not UTF-8");
  return bytes;
}

std::string_view text_at(const char* text) { return text_at(text, std::strlen(&given(text))); }

}  // namespace spl::api

const HostValue& spl_value::held() const {
  if (!table_) return held_;
  const std::lock_guard lock(mutex_);
  if (held_.value.is_null()) {
    Workers workers(0);
    Services services{local_file_system(), workers};
    services.warn = [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); };
    held_.value = table_->value(services, FieldSet::all());
  }
  return held_;
}

Value spl_value::value_for(Workspace& workspace, const std::function<FieldSet()>& wanted) const {
  if (!table_) return held_.given_to(workspace.cycles);
  return HostValue{nullptr, table_->value(workspace.services, wanted())}.given_to(workspace.cycles);
}

std::string_view spl_value::text() const {
  const Value& own = value();
  if (own.is(Type::String)) return own.as_text();
  if (const auto* blob = own.as_object<Blob>()) return blob->bytes();
  const std::lock_guard lock(mutex_);
  if (!text_) text_ = to_text(own);
  return *text_;
}

const Schema* spl_value::schema() const {
  if (table_) return table_->schema().get();
  const Value& own = held_.value;
  if (own.is(Type::Record)) return &own.as_record().store->schema();
  if (!own.is(Type::Sequence)) return nullptr;
  const Sequence& sequence = own.as_sequence();
  const Column& members = sequence.members();
  if (members.size() == 0) return sequence.schema();
  if (members.holds_records()) return &members.store().schema();
  const Schema* schema = sequence.schema();
  for (size_t row = 0; schema != nullptr && row < (members.is_constant() ? 1 : members.size()); ++row) {
    const Value member = members.get(row);
    if (!member.is(Type::Record) ||
        !std::ranges::is_permutation(member.as_record().store->schema().names(), schema->names()))
      return nullptr;
  }
  return schema;
}

spl_error_kind spl_error_get_kind(const spl_error* error) {
  return error != nullptr ? error->kind : SPL_MISUSED;
}
const char* spl_error_message(const spl_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}
const char* spl_error_script(const spl_error* error) { return error != nullptr ? error->script.c_str() : ""; }
const char* spl_error_cell(const spl_error* error) { return error != nullptr ? error->cell.c_str() : ""; }

spl_error* spl_error_new(const char* cause) {
  return api::guarded([&] { throw Error(std::string(api::text_at(cause))); });
}

void spl_error_free(spl_error* error) {
  if (error != &out_of_memory) delete error;
}
