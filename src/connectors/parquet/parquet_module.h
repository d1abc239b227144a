// What the plug-in module offers. It alone links Arrow, which is slow to load, and it uses nothing of
// ours but these interfaces. A failure is a std::exception.
#pragma once

#include <vector>

#include "base/file.h"
#include "base/memory.h"
#include "connectors/arrow/arrow_abi.h"
#include "kernels/snappy.h"

namespace spl {

// The functions of ours that the module calls, and cannot link.
struct ParquetHost {
  decltype(&memory::allocate) allocate;
  decltype(&memory::release) release;
  decltype(&memory::usable_size) usable_size;
  decltype(&kernels::snappy_size) snappy_size;
  decltype(&kernels::unpack_snappy) unpack_snappy;
};

class ParquetBatches {
 public:
  virtual ~ParquetBatches() = default;
  // Gives the next rows as a struct array. False after the last.
  virtual bool next(ArrowData& rows) = 0;
};

// Threads may share it.
class ParquetInput {
 public:
  virtual ~ParquetInput() = default;
  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual size_t groups() const = 0;
  [[nodiscard]] virtual uint64_t rows(size_t group) const = 0;
  // An array of the least and the greatest value. False if the file does not record them.
  virtual bool bounds(size_t group, size_t field, ArrowData& values, uint64_t& nulls) const = 0;
  // Requires: the fields rise, and there is at least one.
  [[nodiscard]] virtual std::unique_ptr<ParquetBatches> read(size_t group,
                                                             const std::vector<size_t>& fields) const = 0;
};

// Rows that are encoded and compressed, but have no place in a file yet.
class ParquetGroup {
 public:
  virtual ~ParquetGroup() = default;
};

class ParquetOutput {
 public:
  virtual ~ParquetOutput() = default;
  // Uses the group up. All have the type of the first, which may be empty.
  virtual void write(ParquetGroup& group) = 0;
  // Requires: a group has been written.
  virtual void close() = 0;
};

class ParquetModule {
 public:
  virtual ~ParquetModule() = default;
  [[nodiscard]] virtual std::unique_ptr<ParquetInput> open(std::shared_ptr<File> file) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ParquetOutput> create(std::shared_ptr<File> file) const = 0;
  // Takes over a struct array. Threads may do this side by side.
  [[nodiscard]] virtual std::unique_ptr<ParquetGroup> encode(ArrowData& rows) const = 0;
};

}  // namespace spl

// Only the first call's `host` counts.
extern "C" [[gnu::visibility("default")]] const spl::ParquetModule* esplanade_parquet_module(
    spl::ParquetHost host);
