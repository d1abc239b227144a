// The C API's engines, scripts and runs.
#include <array>
#include <climits>

#include "api/handles.h"

using namespace spl;
using namespace spl::api;

namespace {

using Context = std::shared_ptr<void>;

Context owned(void* context, void (*release)(void*)) {
  return {context, [release](void* ended) {
            if (release != nullptr) release(ended);
          }};
}

std::function<void(std::string_view)> writer(void (*write)(void*, const char*, size_t),
                                             const Context& context) {
  return [write, context](std::string_view text) { write(context.get(), text.data(), text.size()); };
}

SessionOptions session_options(const spl_options& wanted, const Context& context) {
  const auto text = [](const char* given) { return given != nullptr ? given : ""; };
  SessionOptions options{.threads = thread_count(wanted.threads),
                         .temp_folder = text(wanted.temp_folder),
                         .main_path = text(wanted.main_path),
                         .gathers_results = wanted.gathers_results};
  options.configuration =
      wanted.config != nullptr ? read_configuration(wanted.config) : find_configuration("");
  options.print = [](std::string_view printed) { fmt::print("{}", printed); };
  options.warn = [](std::string_view warning) { fmt::print(stderr, "warning: {}\n", warning); };
  if (wanted.print != nullptr) options.print = writer(wanted.print, context);
  if (wanted.warn != nullptr) options.warn = writer(wanted.warn, context);
  return options;
}

Value call_host(spl_function function, void* context, std::span<const Value> values, Workspace& caller) {
  std::list<spl_value> handles;
  std::vector<const spl_value*> arguments;
  for (const Value& value : values) arguments.push_back(&handles.emplace_back(HostValue::taken_from(value)));
  spl_value* made = nullptr;
  const Failure error(function(context, arguments.data(), arguments.size(), &made));
  const std::unique_ptr<spl_value> result(made);
  caller.services.cancel.check();
  if (error) throw Error(error->message);
  return result ? result->value_for(caller, FieldSet::all) : Value();
}

SharedFacilities::HostFunction host_function(spl_function function, Context context) {
  return [function, context = std::move(context)](std::span<const Value> values, Workspace& caller) {
    return call_host(function, context.get(), values, caller);
  };
}

template <class Make>
spl_error* preparing(spl_engine* engine, spl_script** script, Make make) {
  return guarded([&] {
    spl_script*& place = given(script);
    place = new spl_script{given(engine).engine, make()};
  });
}

}  // namespace

const char* spl_version() { return ESPLANADE_VERSION; }

spl_error* spl_engine_open(const spl_options* options, spl_engine** engine) {
  return guarded([&] {
    const spl_options wanted = options != nullptr ? *options : spl_options{};
    const Context context = owned(wanted.context, wanted.release);
    spl_engine*& place = given(engine);
    const auto facilities = std::make_shared<SharedFacilities>();
    facilities->locate_script = [locate = wanted.locate_script, context](const std::string& name) {
      std::array<char, PATH_MAX + 1> path{};
      const bool is_found = locate != nullptr && locate(context.get(), name.c_str(), path.data(), PATH_MAX);
      return is_found ? std::optional<std::string>(path.data()) : std::nullopt;
    };
    if (wanted.invoke != nullptr) facilities->register_function("", host_function(wanted.invoke, context));
    SessionOptions session = session_options(wanted, context);
    if (wanted.memory_limit > 0) memory::set_limit(wanted.memory_limit);
    place = new spl_engine{Engine::open(std::move(session), facilities)};
  });
}

void spl_engine_free(spl_engine* engine) { delete engine; }

spl_error* spl_engine_register(spl_engine* engine, const char* name, spl_function function, void* context,
                               void (*release)(void* context)) {
  return guarded([&] {
    const Context kept = owned(context, release);
    const auto call = host_function(&given(function), kept);
    given(engine).engine->facilities().register_function(std::string(text_at(name)), call);
  });
}

spl_error* spl_prepare_file(spl_engine* engine, const char* name, spl_script** script) {
  return preparing(engine, script, [&] { return engine->engine->prepare_file(&given(name)); });
}

spl_error* spl_prepare_grid(spl_engine* engine, const char* bytes, size_t size, const char* name,
                            spl_script** script) {
  return preparing(engine, script, [&] {
    const std::string label(name != nullptr ? text_at(name) : "");
    return Program::of_grid(bytes_at(bytes, size), label);
  });
}

spl_error* spl_prepare_expression(spl_engine* engine, const char* text, size_t size, spl_script** script) {
  return preparing(engine, script, [&] { return Program::of_expression(text_at(text, size)); });
}

spl_error* spl_script_parameters(const spl_script* script, spl_value** names) {
  return giving(names, [&] {
    const std::shared_ptr<const Program::Version> version = given(script).program->current();
    Column texts;
    for (const ScriptParameter& parameter : version->grid.parameters())
      texts.push_back(Value(parameter.name));
    return HostValue{nullptr, sequence_of(std::move(texts))};
  });
}

void spl_script_free(spl_script* script) { delete script; }

spl_error* spl_run(const spl_script* script, const spl_argument* arguments, size_t count, spl_cancel* cancel,
                   spl_value** result) {
  return guarded([&] {
    spl_value*& place = given(result);
    Engine::Outcome outcome = run(given(script), arguments, count, cancel);
    place = new spl_value(std::move(outcome.result), outcome.is_several);
  });
}

bool spl_value_is_several(const spl_value* result) { return result != nullptr && result->is_several; }

spl_cancel* spl_cancel_new() {
  spl_cancel* cancel = nullptr;
  spl_error_free(guarded([&] { cancel = new spl_cancel{std::make_shared<CancelSwitch>()}; }));
  return cancel;
}

void spl_cancel_request(spl_cancel* cancel) {
  if (cancel != nullptr) cancel->cancel_switch->request();
}

void spl_cancel_reset(spl_cancel* cancel) {
  if (cancel != nullptr) cancel->cancel_switch->reset();
}

void spl_cancel_free(spl_cancel* cancel) { delete cancel; }
