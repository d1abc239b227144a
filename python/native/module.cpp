// The module esplanade._native: the C API's engines, scripts and rows. _native.pyi declares it.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <vector>

#include "handles.h"

namespace esplanade {
namespace {

// The GIL guards it.
using Runs = std::vector<std::weak_ptr<Stopper>>;

struct Engine {
  std::unique_ptr<spl_engine, FreeUnlocked<spl_engine_free>> handle;
  std::shared_ptr<Runs> runs = std::make_shared<Runs>();
};

struct Script {
  std::unique_ptr<spl_script, FreeUnlocked<spl_script_free>> handle;
  std::shared_ptr<Runs> runs;
};

void print(void* /*context*/, const char* text, size_t size) {
  telling_python([&] { call_package("esplanade.errors", "show_output", nb::bytes(text, size)); });
}

void warn(void* /*context*/, const char* text, size_t size) {
  telling_python([&] { call_package("esplanade.errors", "show_warning", nb::bytes(text, size)); });
}

const char* c_text(const std::string& text) {
  if (text.find('\0') != std::string::npos)
    throw nb::value_error("a name or path cannot hold a null character");
  return text.c_str();
}

Engine open(const std::optional<std::string>& config, const std::string& main_path,
            const std::string& temp_folder, size_t threads, size_t memory_limit) {
  const spl_options options{.config = config ? c_text(*config) : nullptr,
                            .main_path = c_text(main_path),
                            .temp_folder = c_text(temp_folder),
                            .threads = threads,
                            .memory_limit = memory_limit,
                            .print = print,
                            .warn = warn};
  spl_engine* engine = nullptr;
  run_interruptibly(nullptr, [&] { return spl_engine_open(&options, &engine); });
  return {decltype(Engine::handle)(engine)};
}

spl_error* call_python(void* function, const spl_value* const* arguments, size_t count, spl_value** result) {
  return calling_python([&] {
    nb::list objects;
    // A handle of our own, as the function may keep a table.
    for (size_t i = 0; i < count; ++i) objects.append(to_python(made_by(spl_value_share, arguments[i])));
    const std::shared_ptr<spl_value> value =
        from_python(called(static_cast<PyObject*>(function), nb::tuple(objects)));
    if (value) *result = made_by(spl_value_share, value.get()).release();
  });
}

void register_function(const Engine& engine, const std::string& name, const nb::callable& function) {
  const auto release = [](void* context) {
    telling_python([&] { Py_DECREF(static_cast<PyObject*>(context)); });
  };
  const char* text = c_text(name);
  check(spl_engine_register(engine.handle.get(), text, call_python, function.inc_ref().ptr(), release));
}

template <class Function, class... Arguments>
Script prepared_by(Function function, const Engine& engine, Arguments... arguments) {
  spl_script* script = nullptr;
  run_interruptibly(nullptr, [&] { return function(engine.handle.get(), arguments..., &script); });
  return {decltype(Script::handle)(script), engine.runs};
}

nb::object run(const Script& script, const nb::tuple& values, const nb::dict& named,
               const spl_distributor* distributor) {
  std::vector<std::shared_ptr<spl_value>> owned;
  std::vector<spl_argument> arguments;
  for (const nb::handle value : values)
    arguments.push_back({nullptr, owned.emplace_back(from_python(value)).get()});
  for (const auto& [name, value] : named)
    arguments.push_back({nb::cast<const char*>(name), owned.emplace_back(from_python(value)).get()});
  const Cancel cancel = std::make_shared<Stopper>();
  // Many results may be kept, so the ended runs go only when the list is full.
  if (script.runs->size() == script.runs->capacity())
    std::erase_if(*script.runs, [](const auto& run) { return run.expired(); });
  script.runs->push_back(cancel);
  spl_value* result = nullptr;
  spl_value* profile = nullptr;
  run_interruptibly(cancel.get(), [&] {
    const spl_script* handle = script.handle.get();
    if (distributor == nullptr)
      return spl_run(handle, arguments.data(), arguments.size(), cancel->handle.get(), &result);
    return spl_run_in_parts(handle, arguments.data(), arguments.size(), cancel->handle.get(), distributor,
                            &result, &profile);
  });
  Value table(profile);
  const nb::object value = to_python(Value(result), cancel);
  return table ? nb::object(nb::make_tuple(value, to_python(std::move(table)))) : value;
}

void declare_rows(nb::module_& module) {
  const auto slice = [](const Rows& rows, size_t begin, size_t count) {
    return made_by(spl_value_slice, rows.value.get(), begin, count);
  };
  nb::class_<Rows>(module, "Rows")
      .def("__len__", [](const Rows& rows) { return spl_value_length(rows.value.get()); })
      .def("names",
           [](const Rows& rows) {
             std::vector<std::string> names(spl_value_field_count(rows.value.get()));
             for (size_t i = 0; i < names.size(); ++i) names[i] = spl_value_field_name(rows.value.get(), i);
             return names;
           })
      .def("column",
           [](const Rows& rows, size_t field) {
             return members_of(made_by(spl_value_field, rows.value.get(), field).get(), rows.cancel);
           })
      .def("records", [=](const Rows& rows, size_t begin,
                          size_t count) { return members_of(slice(rows, begin, count).get(), rows.cancel); })
      .def("texts",
           [=](const Rows& rows, size_t field, size_t begin, size_t count) {
             const Value column = made_by(spl_value_field, slice(rows, begin, count).get(), field);
             nb::list texts;
             for (size_t i = 0; i < spl_value_length(column.get()); ++i) {
               const Value member = made_by(spl_value_member, column.get(), i);
               texts.append(spl_value_type(member.get()) == SPL_NULL ? nb::none()
                                                                     : nb::object(text_of(member.get())));
             }
             return texts;
           })
      .def("fetch",
           [](const Rows& rows, size_t count) {
             spl_value* fetched = nullptr;
             run_interruptibly(rows.cancel.get(),
                               [&] { return spl_cursor_fetch(rows.value.get(), count, &fetched); });
             return to_python(Value(fetched));
           })
      .def("arrow_stream", arrow_stream_of);
}

}  // namespace
}  // namespace esplanade

NB_MODULE(_native, module) {
  using namespace esplanade;
  nb::set_leak_warnings(false);  // An engine and the functions registered with it may refer to each other.
  module.def("version", spl_version);
  module.def("open", esplanade::open, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.attr("DECIMAL") = int{SPL_DECIMAL};
  module.attr("DATE") = int{SPL_DATE};
  module.attr("TIME") = int{SPL_TIME};
  module.attr("DATETIME") = int{SPL_DATETIME};
  declare_rows(module);
  declare_parts(module);
  nb::class_<Script>(module, "Script")
      .def("__call__", [](const Script& script, const nb::args& values,
                          const nb::kwargs& named) { return run(script, values, named, nullptr); })
      .def("in_parts",
           [](const Script& script, const nb::callable& distribute, uint64_t least_rows,
              uint64_t rows_per_part, uint32_t least_parts, const nb::tuple& values, const nb::dict& named) {
             const spl_distributor distributor{least_rows, rows_per_part, least_parts, distribute.ptr(),
                                               distribute_by_python};
             return run(script, values, named, &distributor);
           })
      .def_prop_ro("parameters", [](const Script& script) {
        return to_python(made_by(spl_script_parameters, script.handle.get()));
      });
  nb::class_<Engine>(module, "Engine")
      .def("register", register_function)
      .def("cancel",
           [](const Engine& engine) {
             for (const auto& run : *engine.runs) {
               if (const Cancel cancel = run.lock(); cancel && cancel->calls > 0)
                 spl_cancel_request(cancel->handle.get());
             }
           })
      .def("expression",
           [](const Engine& engine, const std::string& text) {
             return prepared_by(spl_prepare_expression, engine, text.data(), text.size());
           })
      .def("grid",
           [](const Engine& engine, const std::string& text, const std::string& name) {
             return prepared_by(spl_prepare_grid, engine, text.data(), text.size(), c_text(name));
           })
      .def("file", [](const Engine& engine, const std::string& name) {
        return prepared_by(spl_prepare_file, engine, c_text(name));
      });
}
