// Values cross to and from Java as bytes, in the machine's byte order, so that a call crosses once.
// Text stays UTF-8, which JNI's own strings are not. Wire.java is the other end.
//
// A value is a byte with its spl_type, and then: nothing for null; an int64 or a double; a sized run of
// bytes; a count and the members; or a count and each field's sized name and value. Sizes and counts are
// int32.
#pragma once

#include <jni.h>

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "api.h"

namespace spl::jni {

std::string from_java(JNIEnv* java, jbyteArray bytes);
// Null, with a Java exception pending, if the heap is full.
jbyteArray to_java(JNIEnv* java, std::string_view bytes);

class Writer {
 public:
  template <class Number>
  void number(Number number) {
    raw(&number, sizeof number);
  }
  void raw(const void* data, size_t size);
  void count(size_t count) { number(static_cast<int32_t>(count)); }
  void sized(std::string_view text);
  void value(const spl_value* value, int depth = 0);
  // Java must free it, once finish() has succeeded.
  void handle(Value value);

  jbyteArray finish(JNIEnv* java);

 private:
  std::string bytes_;
  std::vector<Value> handles_;
};

struct Values {
  std::vector<Value> owned;
  std::vector<const spl_value*> pointers;
};

// Trusts its bytes, which only Wire.java makes.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : at_(bytes.data()) {}

  template <class Number>
  Number number() {
    Number number{};
    std::memcpy(&number, at_, sizeof number);
    at_ += sizeof number;
    return number;
  }
  std::string_view sized();
  // Empty for null.
  Value value();
  // A count, and that many.
  Values values();

 private:
  Value record();

  const char* at_;
};

}  // namespace spl::jni
