// Plans in parts.
#include "connectors/arrow/arrow_abi.h"
#include "handles.h"

namespace esplanade {
namespace {

template <class Function, class Argument>
nb::object of_plan(Function function, const nb::bytes& plan, Argument argument) {
  Stopper cancel;
  // A scheduler runs a task for each core.
  const spl_task task{plan.c_str(), plan.size(), 1, cancel.handle.get()};
  spl_value* result = nullptr;
  run_interruptibly(&cancel, [&] { return function(&task, argument, &result); });
  return to_python(Value(result));
}

}  // namespace

spl_error* distribute_by_python(void* function, const char* plan, size_t size, uint32_t parts,
                                ArrowArrayStream* pieces) {
  return calling_python([&] {
    const nb::object capsule =
        called(called(static_cast<PyObject*>(function), nb::make_tuple(nb::bytes(plan, size), parts))
                   .attr("__arrow_c_stream__"));
    *pieces = std::exchange(stream_in(capsule), {});
  });
}

void declare_parts(nb::module_& module) {
  module.def("run_part",
             [](const nb::bytes& plan, uint32_t part) { return of_plan(spl_run_part, plan, part); });
  module.def("read_part",
             [](const nb::bytes& plan, uint32_t part) { return of_plan(spl_read_part, plan, part); });
  module.def("combine_pieces", [](const nb::bytes& plan, nb::handle pieces) {
    return of_plan(spl_combine_pieces, plan, from_python(pieces).get());
  });
}

}  // namespace esplanade
