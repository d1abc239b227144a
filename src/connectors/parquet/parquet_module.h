// What the plug-in module offers. It alone links Arrow, which is slow to load, and it uses nothing of
// ours but these interfaces. A failure is a std::exception.
#pragma once

#include <vector>

#include "base/file.h"
#include "connectors/arrow/arrow_abi.h"

namespace spl {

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

class ParquetOutput {
 public:
  virtual ~ParquetOutput() = default;
  // Takes over a struct array, as one row group. All have the type of the first, which may be empty.
  virtual void write(ArrowData& rows) = 0;
  virtual void close() = 0;
};

class ParquetModule {
 public:
  virtual ~ParquetModule() = default;
  [[nodiscard]] virtual std::unique_ptr<ParquetInput> open(std::shared_ptr<File> file) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ParquetOutput> create(std::shared_ptr<File> file,
                                                              size_t threads) const = 0;
};

}  // namespace spl

extern "C" [[gnu::visibility("default")]] const spl::ParquetModule* esplanade_parquet_module();
