// All the arrays of an Arrow stream, as a table whose columns are converted when they are first wanted.
#pragma once

#include <mutex>
#include <optional>

#include "base/services.h"
#include "connectors/arrow/arrow_abi.h"
#include "data/stream.h"

namespace spl {

// Takes over a stream, and releases it.
class ArrowStreamReader {
 public:
  explicit ArrowStreamReader(ArrowArrayStream& stream);

  [[nodiscard]] const ArrowSchema& type() const { return type_.type; }
  [[nodiscard]] ArrowSchema take_type() { return std::exchange(type_.type, {}); }
  // Null at the end. Only its array is set.
  std::shared_ptr<ArrowData> next();

 private:
  void check(int status) const;

  std::shared_ptr<ArrowArrayStream> stream_;
  ArrowData type_;
};

class ArrowTable {
 public:
  // Reads the stream to its end, and releases it.
  explicit ArrowTable(ArrowArrayStream& stream);

  [[nodiscard]] size_t size() const { return size_; }
  // Null if the rows are no structs.
  [[nodiscard]] const Ref<Schema>& schema() const { return schema_; }
  // A table whose other fields are null, or else a sequence. Threads may call it, but not change what it
  // gives.
  [[nodiscard]] Value value(Services& services, const FieldSet& wanted) const;

 private:
  struct Chunk {
    ArrowArray* array;
    Ref<Buffer> lender;
    size_t first_row;
  };

  [[nodiscard]] Column convert(Services& services, size_t field) const;

  ArrowData type_;
  std::vector<Chunk> chunks_;
  size_t size_ = 0;
  Ref<Schema> schema_;
  mutable std::mutex mutex_;
  mutable std::vector<std::optional<Column>> columns_;
};

}  // namespace spl
