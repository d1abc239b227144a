// Python's values from the engine's, and the other way.
#include <nanobind/stl/string_view.h>

#include <vector>

#include "connectors/arrow/arrow_abi.h"
#include "handles.h"

namespace esplanade {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";

class Nesting {
 public:
  Nesting() {
    if (Py_EnterRecursiveCall(" in a value that refers to itself, or nests too deeply") != 0)
      throw nb::python_error();
  }
  ~Nesting() { Py_LeaveRecursiveCall(); }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
};

std::string_view bytes_of(const spl_value* value) {
  const char* bytes = nullptr;
  size_t size = 0;
  check(spl_value_bytes(value, &bytes, &size));
  return {bytes, size};
}

int64_t integer_of(const spl_value* value) {
  int64_t number = 0;
  check(spl_value_integer(value, &number));
  return number;
}

nb::object moment_of(const char* maker, const spl_value* value) {
  return call_package("esplanade.scalars", maker, integer_of(value));
}

nb::dict fields_of(const spl_value* record, const Cancel& cancel) {
  const Nesting nesting;
  nb::dict fields;
  for (size_t i = 0, count = spl_value_field_count(record); i < count; ++i)
    fields[spl_value_field_name(record, i)] = to_python(made_by(spl_value_field, record, i), cancel);
  return fields;
}

Value of_bytes(spl_type type, std::string_view bytes) {
  return made_by(spl_new_bytes, type, bytes.data(), bytes.size());
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

Value of_integer(nb::handle integer) {
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow != 0) return of_bytes(SPL_DECIMAL, utf8_of(nb::str(integer)));
  return made_by(spl_new_integer, number == static_cast<int32_t>(number) ? SPL_INT : SPL_LONG, number);
}

struct Members {
  explicit Members(const nb::list& objects) {
    const Nesting nesting;
    for (const nb::handle object : objects) pointers.push_back(owned.emplace_back(from_python(object)).get());
  }

  std::vector<std::shared_ptr<spl_value>> owned;
  std::vector<const spl_value*> pointers;
};

Value of_dictionary(nb::handle object) {
  const auto dictionary = nb::borrow<nb::dict>(object);
  const nb::list keys = dictionary.keys();
  std::vector<const char*> names;
  for (const nb::handle key : keys) {
    if (!PyUnicode_Check(key.ptr()) || utf8_of(key).find('\0') != std::string_view::npos)
      throw nb::type_error("the keys of a dict become the names of fields, so they must be text");
    names.push_back(utf8_of(key).data());
  }
  return made_by(spl_new_record, names.data(), Members(dictionary.values()).pointers.data(), names.size());
}

Value of_arrow(nb::handle table) {
  const nb::object capsule = call_package("esplanade.frames", "stream_of", table);
  ArrowArrayStream* stream = &stream_in(capsule);
  spl_value* value = nullptr;
  run_interruptibly(nullptr, [&] { return spl_new_from_arrow(stream, &value); });
  return Value(value);
}

// A stream of the engine's, for a reader that may hold the GIL, and that looks for no Ctrl-C.
struct InterruptibleStream {
  static InterruptibleStream& of(ArrowArrayStream* stream) {
    return *static_cast<InterruptibleStream*>(stream->private_data);
  }

  static ArrowArrayStream around(std::unique_ptr<InterruptibleStream> own) {
    return {.get_schema = [](ArrowArrayStream* self,
                             ArrowSchema* type) { return of(self).inner.get_schema(&of(self).inner, type); },
            .get_next =
                [](ArrowArrayStream* self, ArrowArray* array) {
                  int status = 0;
                  work_interruptibly(of(self).cancel.get(),
                                     [&] { status = of(self).inner.get_next(&of(self).inner, array); });
                  return status;
                },
            .get_last_error =
                [](ArrowArrayStream* self) { return of(self).inner.get_last_error(&of(self).inner); },
            .release =
                [](ArrowArrayStream* self) {
                  delete &of(self);
                  self->release = nullptr;
                },
            .private_data = own.release()};
  }

  ~InterruptibleStream() {
    const Unlocked unlocked;
    if (inner.release != nullptr) inner.release(&inner);
  }

  ArrowArrayStream inner{};
  Cancel cancel;
};

}  // namespace

nb::str text_of(const spl_value* value) {
  const std::string_view text = bytes_of(value);
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  return nb::steal<nb::str>(decoded != nullptr ? decoded : throw nb::python_error());
}

nb::list members_of(const spl_value* sequence, const Cancel& cancel) {
  const Nesting nesting;
  nb::list members;
  for (size_t i = 0, count = spl_value_length(sequence); i < count; ++i) {
    members.append(to_python(made_by(spl_value_member, sequence, i), cancel));
    if (i % 65'536 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  return members;
}

nb::object to_python(Value value, const Cancel& cancel) {
  const spl_value* own = value.get();
  if (spl_value_is_several(own)) return nb::tuple(members_of(own, cancel));
  switch (spl_value_type(own)) {
    case SPL_NULL: return nb::none();
    case SPL_BOOL: return nb::bool_(integer_of(own) != 0);
    case SPL_INT:
    case SPL_LONG: return nb::int_(integer_of(own));
    case SPL_DOUBLE: {
      double number = 0;
      check(spl_value_double(own, &number));
      return nb::float_(number);
    }
    case SPL_DECIMAL: return call_package("decimal", "Decimal", text_of(own));
    case SPL_DATE: return moment_of("date_of", own);
    case SPL_TIME: return moment_of("time_of", own);
    case SPL_DATETIME: return moment_of("datetime_of", own);
    case SPL_BLOB: return nb::bytes(bytes_of(own).data(), bytes_of(own).size());
    case SPL_SEQUENCE: return members_of(own, cancel);
    case SPL_RECORD: return fields_of(own, cancel);
    case SPL_TABLE: return call_package("esplanade.results", "Table", Rows{std::move(value), cancel});
    case SPL_CURSOR: return call_package("esplanade.results", "Cursor", Rows{std::move(value), cancel});
    default: return text_of(own);
  }
}

std::shared_ptr<spl_value> from_python(nb::handle object) {
  PyObject* raw = object.ptr();
  if (object.is_none()) return nullptr;
  if (PyBool_Check(raw)) return made_by(spl_new_integer, SPL_BOOL, raw == Py_True ? 1 : 0);
  if (PyLong_Check(raw)) return of_integer(object);
  if (PyFloat_Check(raw)) return made_by(spl_new_double, PyFloat_AS_DOUBLE(raw));
  if (PyUnicode_Check(raw)) return of_bytes(SPL_TEXT, utf8_of(object));
  if (PyBytes_Check(raw))
    return of_bytes(SPL_BLOB, {PyBytes_AS_STRING(raw), static_cast<size_t>(PyBytes_GET_SIZE(raw))});
  if (PyDict_Check(raw)) return of_dictionary(object);
  if (PyList_Check(raw) || PyTuple_Check(raw)) {
    const Members members(nb::steal<nb::list>(PySequence_List(raw)));
    return made_by(spl_new_sequence, members.pointers.data(), members.pointers.size());
  }
  if (nb::isinstance<Rows>(object)) return nb::cast<const Rows&>(object).value;
  if (nb::isinstance(object, from_package("esplanade.results", "Table")))
    return from_python(object.attr("_rows"));
  if (nb::hasattr(object, "__arrow_c_stream__")) return of_arrow(object);
  const Nesting nesting;
  const nb::object parts = call_package("esplanade.scalars", "taken_apart", object);
  const nb::object content = parts[1];
  if (parts[0].is_none()) return from_python(content);
  const auto type = static_cast<spl_type>(nb::cast<int>(parts[0]));
  return type == SPL_DECIMAL ? of_bytes(type, utf8_of(content))
                             : made_by(spl_new_integer, type, nb::cast<int64_t>(content));
}

ArrowArrayStream& stream_in(nb::handle capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  return *stream;
}

nb::capsule arrow_stream_of(const Rows& rows) {
  auto stream = std::make_unique<InterruptibleStream>();
  stream->cancel = rows.cancel;
  run_interruptibly(rows.cancel.get(),
                    [&] { return spl_value_to_arrow_stream(rows.value.get(), &stream->inner); });
  return {new ArrowArrayStream(InterruptibleStream::around(std::move(stream))), kStreamCapsule,
          [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> unread(static_cast<ArrowArrayStream*>(pointer));
            if (unread->release != nullptr) unread->release(unread.get());
          }};
}

}  // namespace esplanade
