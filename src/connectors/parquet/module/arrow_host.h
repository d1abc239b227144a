// What the module's files share: the host's functions, memory from the host, and failures both ways.
#pragma once

#include <arrow/memory_pool.h>

#include <algorithm>
#include <cstring>

#include "connectors/parquet/parquet_module.h"

namespace spl {

// The first call sets it.
inline const ParquetHost& host(ParquetHost given = {}) {
  static const ParquetHost kFirst = given;
  return kFirst;
}

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// Arrow expects no exception from a file.
template <class Work>
arrow::Status guarded(Work work) {
  try {
    work();
    return arrow::Status::OK();
  } catch (const std::exception& error) {
    return {arrow::StatusCode::IOError, error.what()};
  }
}

// Arrow's own pools keep asking the system for fresh pages, and know nothing of the memory limit.
class Pool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t /*alignment*/, uint8_t** block) override {
    return guarded([&] { *block = static_cast<uint8_t*>(host().allocate(aligned(size))); });
  }
  arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment, uint8_t** block) override {
    if (host().usable_size(aligned(old_size)) == host().usable_size(aligned(size)))
      return arrow::Status::OK();
    uint8_t* const old = *block;
    ARROW_RETURN_NOT_OK(Allocate(size, alignment, block));
    std::memcpy(*block, old, std::min(old_size, size));
    Free(old, old_size, alignment);
    return arrow::Status::OK();
  }
  void Free(uint8_t* block, int64_t size, int64_t /*alignment*/) override {
    host().release(block, aligned(size));
  }
  [[nodiscard]] int64_t bytes_allocated() const override { return 0; }
  [[nodiscard]] int64_t total_bytes_allocated() const override { return 0; }
  [[nodiscard]] int64_t num_allocations() const override { return 0; }
  [[nodiscard]] std::string backend_name() const override { return "esplanade"; }

 private:
  static size_t aligned(int64_t size) { return std::max(size_t(size), memory::kAlignedSize); }
};

inline arrow::MemoryPool* pool() {
  static Pool only;
  return &only;
}

}  // namespace spl
