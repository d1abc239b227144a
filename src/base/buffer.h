// Counted blocks of plain data, and typed views of them.
#pragma once

#include <cstring>
#include <memory>
#include <span>

#include "base/counted.h"

namespace spl {

class Buffer : public Counted {
 public:
  // Vector loops may read this far past a buffer's end, and write there if the buffer is theirs.
  static constexpr size_t kPadding = 128;

  // The bytes are uninitialised.
  static Ref<Buffer> create(size_t capacity) { return create_as<Buffer>(capacity); }

  // Keeps `owner` alive, for Arrays that point into its memory. They are never written, and kPadding bytes
  // after them must be readable.
  static Ref<Buffer> lent_by(std::shared_ptr<const void> owner);

  [[nodiscard]] std::byte* begin() const {
    return const_cast<std::byte*>(reinterpret_cast<const std::byte*>(this)) + kHeader;
  }
  // May lie beyond the capacity that was asked for.
  [[nodiscard]] std::byte* end() const { return begin() + (block_size_ - kHeader - kPadding); }

 protected:
  template <class Kind>
  static Ref<Buffer> create_as(size_t capacity) {
    static_assert(sizeof(Kind) <= kHeader);
    const size_t size = memory::usable_size(kHeader + capacity + kPadding);
    Buffer* buffer = ::new (memory::allocate(size)) Kind;
    buffer->block_size_ = size;
    return Ref<Buffer>::adopt(buffer);
  }
  void destroy() override {
    const size_t size = block_size_;
    this->~Buffer();
    memory::release(this, size);
  }

 private:
  static constexpr size_t kHeader = memory::kCacheLine;
  size_t block_size_ = 0;
};

inline Ref<Buffer> Buffer::lent_by(std::shared_ptr<const void> owner) {
  struct Lent final : Buffer {
    std::shared_ptr<const void> owner;
  };
  Ref<Buffer> buffer = create_as<Lent>(0);
  static_cast<Lent&>(*buffer).owner = std::move(owner);
  return buffer;
}

// A shared run of values in a Buffer; it does not know its length. Write only before sharing it.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(size_t count)
      : buffer_(Buffer::create(count * sizeof(T))), data_(reinterpret_cast<T*>(buffer_->begin())) {}
  Array(size_t count, T value) : Array(count) { std::fill_n(data_, count, value); }
  Array(Ref<Buffer> buffer, T* data) : buffer_(std::move(buffer)), data_(data) {}
  Array(const Array&) = default;
  Array(Array&& other) noexcept
      : buffer_(std::move(other.buffer_)), data_(std::exchange(other.data_, nullptr)) {}
  Array& operator=(Array other) noexcept {
    buffer_ = std::move(other.buffer_);
    data_ = other.data_;
    return *this;
  }
  ~Array() = default;

  // Null for an Array that was never given a buffer.
  [[nodiscard]] T* data() const { return data_; }
  T& operator[](size_t index) const { return data_[index]; }
  explicit operator bool() const { return data_ != nullptr; }
  // The same values from `offset` on.
  [[nodiscard]] Array from(size_t offset) const { return data_ ? Array(buffer_, data_ + offset) : Array(); }
  [[nodiscard]] Buffer* buffer() const { return buffer_.get(); }
  // Whether `count` values can be written here without anyone else seeing them.
  [[nodiscard]] bool writable(size_t count) const {
    return data_ && buffer_->unique() && reinterpret_cast<const std::byte*>(data_) >= buffer_->begin() &&
           reinterpret_cast<const std::byte*>(data_ + count) <= buffer_->end();
  }
  template <class U>
  [[nodiscard]] Array<U> as() && {
    return {std::move(buffer_), reinterpret_cast<U*>(std::exchange(data_, nullptr))};
  }

 private:
  Ref<Buffer> buffer_;
  T* data_ = nullptr;
};

// One byte for each row, 0 or 1. What an absent mask means is said where it is used.
using Mask = Array<uint8_t>;

}  // namespace spl
