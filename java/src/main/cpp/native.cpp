// The methods of Native.java, which says what each does.
#include <jni.h>

#include "batch.h"
#include "host.h"
#include "wire.h"

namespace spl::jni {
namespace {

// As in Native.java.
enum Form : jint { kFile, kGrid, kExpression };

template <class Handle>
Handle* handle_at(jlong address) {
  return reinterpret_cast<Handle*>(address);
}

void raise(JNIEnv* java, jclass native, spl_error_kind kind, const char* message) {
  jbyteArray text = to_java(java, message);
  jmethodID fail = text == nullptr ? nullptr : java->GetStaticMethodID(native, "fail", "(I[B)V");
  if (fail != nullptr) java->CallStaticVoidMethod(native, fail, static_cast<jint>(kind), text);
}

// No C++ exception may pass into the JVM.
template <class Work>
auto guarded(JNIEnv* java, jclass native, Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const Failure& failure) {
    raise(java, native, failure.kind, failure.what());
  } catch (const std::exception& error) {
    raise(java, native, SPL_FAILED, error.what());
  }
  return {};
}

// A scalar goes as it is. Rows go as SPL_TABLE, a handle and their count, or SPL_CURSOR and a handle.
void write_result(Value result, Writer& out) {
  const spl_value* value = result.get();
  const spl_type type = spl_value_type(value);
  if (type < SPL_SEQUENCE || type == SPL_HANDLE) return out.value(value);
  if (type == SPL_RECORD) result = value_from(spl_new_sequence, &value, size_t{1});
  const auto length = static_cast<int64_t>(spl_value_length(result.get()));
  out.number<uint8_t>(type == SPL_CURSOR ? SPL_CURSOR : SPL_TABLE);
  out.handle(std::move(result));
  if (type != SPL_CURSOR) out.number(length);
}

}  // namespace

#define SPL_NATIVE(Result, name, ...)                                    \
  extern "C" JNIEXPORT Result JNICALL Java_esplanade_jdbc_Native_##name( \
      [[maybe_unused]] JNIEnv* java, [[maybe_unused]] jclass native __VA_OPT__(, ) __VA_ARGS__)

SPL_NATIVE(jstring, version) { return java->NewStringUTF(spl_version()); }

SPL_NATIVE(jlong, open, jobject host, jbyteArray config, jbyteArray main_path, jbyteArray temp_folder,
           jint threads, jlong memory_limit) {
  return guarded(java, native, [&] {
    const std::string paths[] = {from_java(java, config), from_java(java, main_path),
                                 from_java(java, temp_folder)};
    const auto given = [](const std::string& path) { return path.empty() ? nullptr : path.c_str(); };
    const spl_options options{.config = given(paths[0]),
                              .main_path = given(paths[1]),
                              .temp_folder = given(paths[2]),
                              .threads = static_cast<size_t>(threads),
                              .memory_limit = static_cast<size_t>(memory_limit),
                              .gathers_results = true};
    return reinterpret_cast<jlong>(open_engine(java, host, options));
  });
}

SPL_NATIVE(jlong, prepare, jlong address, jint form, jbyteArray bytes) {
  return guarded(java, native, [&] {
    auto* engine = handle_at<spl_engine>(address);
    const std::string text = from_java(java, bytes);
    spl_script* script = nullptr;
    check(form == kFile   ? spl_prepare_file(engine, text.c_str(), &script)
          : form == kGrid ? spl_prepare_grid(engine, text.data(), text.size(), "the statement", &script)
                          : spl_prepare_expression(engine, text.data(), text.size(), &script));
    return reinterpret_cast<jlong>(script);
  });
}

SPL_NATIVE(jbyteArray, run, jlong script, jbyteArray bytes, jlong cancel) {
  return guarded(java, native, [&] {
    const Values values = Reader(from_java(java, bytes)).values();
    std::vector<spl_argument> arguments;
    for (const spl_value* value : values.pointers) arguments.push_back({nullptr, value});
    Value result = value_from(spl_run, handle_at<spl_script>(script), arguments.data(), arguments.size(),
                              handle_at<spl_cancel>(cancel));
    Writer out;
    if (spl_value_is_several(result.get())) {
      const size_t count = spl_value_length(result.get());
      out.count(count);
      for (size_t i = 0; i < count; ++i) write_result(value_from(spl_value_member, result.get(), i), out);
    } else {
      out.count(1);
      write_result(std::move(result), out);
    }
    return out.finish(java);
  });
}

SPL_NATIVE(jbyteArray, batch, jlong address, jlong begin, jint count) {
  return guarded(java, native, [&] {
    auto* rows = handle_at<spl_value>(address);
    Writer out;
    write_batch(spl_value_type(rows) == SPL_CURSOR ? value_from(spl_cursor_fetch, rows, count)
                                                   : value_from(spl_value_slice, rows, begin, count),
                out);
    return out.finish(java);
  });
}

SPL_NATIVE(jbyteArray, member, jlong sequence, jint index) {
  return guarded(java, native, [&] {
    Writer out;
    out.value(value_from(spl_value_member, handle_at<spl_value>(sequence), index).get());
    return out.finish(java);
  });
}

SPL_NATIVE(jlong, newCancel) { return reinterpret_cast<jlong>(spl_cancel_new()); }
SPL_NATIVE(void, requestCancel, jlong cancel) { spl_cancel_request(handle_at<spl_cancel>(cancel)); }
SPL_NATIVE(void, resetCancel, jlong cancel) { spl_cancel_reset(handle_at<spl_cancel>(cancel)); }
SPL_NATIVE(void, freeCancel, jlong cancel) { spl_cancel_free(handle_at<spl_cancel>(cancel)); }
SPL_NATIVE(void, freeScript, jlong script) { spl_script_free(handle_at<spl_script>(script)); }
SPL_NATIVE(void, freeValue, jlong value) { spl_value_free(handle_at<spl_value>(value)); }

}  // namespace spl::jni
