#include "host.h"

#include "wire.h"

namespace spl::jni {
namespace {

// As in Host.java.
enum Request : jint { kPrint, kWarn, kLocate, kInvoke };

// The engine's own threads join the JVM for one call only, so that neither waits for the other at exit.
class Attachment {
 public:
  explicit Attachment(JavaVM* machine) : machine_(machine) {
    is_ours_ = machine->GetEnv(reinterpret_cast<void**>(&java_), JNI_VERSION_1_8) != JNI_OK;
    if (is_ours_ && machine->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&java_), nullptr) != JNI_OK)
      throw Failure("this thread cannot call Java");
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    if (is_ours_) machine_->DetachCurrentThread();
  }

  [[nodiscard]] JNIEnv* java() const { return java_; }

 private:
  JavaVM* machine_;
  JNIEnv* java_ = nullptr;
  bool is_ours_;
};

struct Host {
  // `ask` makes the question's bytes.
  template <class Question>
  std::string answer(Request request, Question ask) const {
    const Attachment attachment(machine);
    JNIEnv* java = attachment.java();
    jbyteArray question = ask(java);
    jobject reply = question == nullptr ? nullptr : java->CallObjectMethod(object, method, request, question);
    const bool has_failed = java->ExceptionCheck() != JNI_FALSE;
    java->ExceptionClear();
    java->DeleteLocalRef(question);
    if (has_failed) throw Failure("Java ran out of memory or stack");
    std::string bytes = from_java(java, static_cast<jbyteArray>(reply));
    java->DeleteLocalRef(reply);
    return bytes;
  }

  JavaVM* machine = nullptr;
  jobject object = nullptr;
  jmethodID method = nullptr;
};

// These callbacks have no way to report a failure.
std::string answer_or_nothing(void* context, Request request, std::string_view text) noexcept try {
  return static_cast<Host*>(context)->answer(request, [&](JNIEnv* java) { return to_java(java, text); });
} catch (const std::exception&) {
  return {};
}

template <Request kRequest>
void tell(void* context, const char* text, size_t size) {
  answer_or_nothing(context, kRequest, {text, size});
}

bool locate_script(void* context, const char* name, char* path, size_t capacity) {
  const std::string found = answer_or_nothing(context, kLocate, name);
  if (found.empty() || found.size() >= capacity) return false;
  std::memcpy(path, found.c_str(), found.size() + 1);
  return true;
}

// The answer is two values: the cause of a failure or null, and the result.
spl_error* invoke(void* context, const spl_value* const* arguments, size_t count, spl_value** result) try {
  Writer question;
  question.count(count);
  for (size_t i = 0; i < count; ++i) question.value(arguments[i]);
  const std::string answer =
      static_cast<Host*>(context)->answer(kInvoke, [&](JNIEnv* java) { return question.finish(java); });
  Reader in(answer);
  if (in.number<uint8_t>() != SPL_NULL) return spl_error_new(std::string(in.sized()).c_str());
  *result = in.value().release();
  return nullptr;
} catch (const std::exception& error) {
  return spl_error_new(error.what());
}

void release(void* context) try {
  const std::unique_ptr<Host> host(static_cast<Host*>(context));
  Attachment(host->machine).java()->DeleteGlobalRef(host->object);
} catch (const Failure&) {  // The JVM has gone, and the object with it.
}

}  // namespace

spl_engine* open_engine(JNIEnv* java, jobject host, spl_options options) {
  auto* context = new Host{.object = java->NewGlobalRef(host),
                           .method = java->GetMethodID(java->GetObjectClass(host), "answer", "(I[B)[B")};
  java->GetJavaVM(&context->machine);
  options.context = context;
  options.print = tell<kPrint>;
  options.warn = tell<kWarn>;
  options.locate_script = locate_script;
  options.release = release;
  options.invoke = invoke;
  spl_engine* engine = nullptr;
  check(spl_engine_open(&options, &engine));
  return engine;
}

}  // namespace spl::jni
