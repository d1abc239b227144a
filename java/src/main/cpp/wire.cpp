#include "wire.h"

namespace spl::jni {
namespace {

constexpr int kDeepest = 64;
constexpr size_t kMostBytes = INT32_MAX - 16;  // Of a Java array.

}  // namespace

std::string from_java(JNIEnv* java, jbyteArray bytes) {
  std::string copy(java->GetArrayLength(bytes), '\0');
  java->GetByteArrayRegion(bytes, 0, static_cast<jsize>(copy.size()), reinterpret_cast<jbyte*>(copy.data()));
  return copy;
}

jbyteArray to_java(JNIEnv* java, std::string_view bytes) {
  const auto size = static_cast<jsize>(bytes.size());
  jbyteArray array = java->NewByteArray(size);
  if (array != nullptr)
    java->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

void Writer::raw(const void* data, size_t size) {
  if (bytes_.size() + size > kMostBytes) throw Failure("the value takes over 2 GB. Return it as rows.");
  if (size > 0) bytes_.append(static_cast<const char*>(data), size);
}

void Writer::sized(std::string_view text) {
  count(text.size());
  raw(text.data(), text.size());
}

void Writer::value(const spl_value* value, int depth) {
  if (depth > kDeepest) {
    throw Failure(
        "the value refers to itself, or nests over 64 deep. Return the fields that you need of it.");
  }
  const spl_type type = value == nullptr ? SPL_NULL : spl_value_type(value);
  number<uint8_t>(type);
  if (type == SPL_NULL) return;
  if (type == SPL_SEQUENCE || type == SPL_TABLE) {
    const size_t length = spl_value_length(value);
    count(length);
    for (size_t i = 0; i < length; ++i) this->value(value_from(spl_value_member, value, i).get(), depth + 1);
  } else if (type == SPL_RECORD) {
    const size_t fields = spl_value_field_count(value);
    count(fields);
    for (size_t i = 0; i < fields; ++i) {
      sized(spl_value_field_name(value, i));
      this->value(value_from(spl_value_field, value, i).get(), depth + 1);
    }
  } else if (type == SPL_DOUBLE) {
    double fraction = 0;
    check(spl_value_double(value, &fraction));
    number(fraction);
  } else if (type == SPL_DECIMAL || type >= SPL_TEXT) {
    const char* data = nullptr;
    size_t size = 0;
    check(spl_value_bytes(value, &data, &size));
    sized({data, size});
  } else {
    int64_t integer = 0;
    check(spl_value_integer(value, &integer));
    number(integer);
  }
}

void Writer::handle(Value value) {
  number(reinterpret_cast<int64_t>(value.get()));
  handles_.push_back(std::move(value));
}

jbyteArray Writer::finish(JNIEnv* java) {
  jbyteArray array = to_java(java, bytes_);
  for (Value& handle : handles_) {
    if (array != nullptr) static_cast<void>(handle.release());
  }
  return array;
}

std::string_view Reader::sized() {
  const auto size = static_cast<size_t>(number<int32_t>());
  at_ += size;
  return {at_ - size, size};
}

Value Reader::value() {
  switch (const auto type = static_cast<spl_type>(number<uint8_t>())) {
    case SPL_NULL: return nullptr;
    case SPL_DOUBLE: return value_from(spl_new_double, number<double>());
    case SPL_DECIMAL:
    case SPL_TEXT:
    case SPL_BLOB: {
      const std::string_view bytes = sized();
      return value_from(spl_new_bytes, type, bytes.data(), bytes.size());
    }
    case SPL_SEQUENCE: {
      const Values members = values();
      return value_from(spl_new_sequence, members.pointers.data(), members.pointers.size());
    }
    case SPL_RECORD: return record();
    default: return value_from(spl_new_integer, type, number<int64_t>());
  }
}

Values Reader::values() {
  Values all;
  for (auto left = number<int32_t>(); left > 0; --left)
    all.pointers.push_back(all.owned.emplace_back(value()).get());
  return all;
}

Value Reader::record() {
  std::vector<std::string> names(number<int32_t>());
  std::vector<const char*> name_pointers;
  Values fields;
  for (std::string& name : names) {
    name = sized();
    name_pointers.push_back(name.c_str());
    fields.pointers.push_back(fields.owned.emplace_back(value()).get());
  }
  return value_from(spl_new_record, name_pointers.data(), fields.pointers.data(), names.size());
}

}  // namespace spl::jni
