// What a part gives: pieces, each of which is a row (bucket, bytes) of a table. The bucket tells a scheduler
// all that it needs to know. include/esplanade.h has the rules.
#pragma once

#include "exec/drain_hook.h"
#include "storage/pins.h"

namespace spl::parts {

// Bytes with the version of the engine and a checksum, for another process.
storage::ByteWriter sealed(const storage::ByteWriter& body);

class Unsealed {
 public:
  // Throws if the bytes were not sealed by this version.
  explicit Unsealed(std::string_view bytes);
  [[nodiscard]] storage::ByteReader reader() const;

 private:
  Array<std::byte> data_;
  size_t size_;
};

struct Piece {
  static constexpr int32_t kReportBucket = -2;
  static constexpr int32_t kRowsBucket = -1;

  enum class Kind : uint8_t { Report, Rows, State };
  // The columns of a Report, which each part gives once.
  enum ReportColumn : uint8_t {
    kCounts,    // How many pieces of rows, and of state, the part gave.
    kObstacle,  // Why the work cannot be done in parts after all, or nothing.
    kFailure,   // The error's cause, remedy, script, cell, cell's text and span, or nothing.
    kWarnings,
    kVariables,  // For each one that a step assigned: the step's number, its name and its value.
  };

  [[nodiscard]] Value pack(storage::Pins& pins) const;
  static Piece unpack(const Value& blob, storage::Pins& pins);

  Kind kind = Kind::Report;
  uint32_t part = 0;
  uint32_t number = 0;  // Of rows, their place in the part. Of state, its gatherer.
  uint64_t weight = 1;  // Of state: how many of the parts' pieces were combined to make it.
  std::vector<Column> columns;
};

Column column_of(const Error& error);
Error error_in(const Column& failure);

// The table of a part's pieces. Threads may share it.
class PieceTable {
 public:
  void add(int32_t bucket, const Value& bytes);
  [[nodiscard]] Value finish();

 private:
  std::mutex mutex_;
  Column buckets_;
  Column bytes_;
};

// The column of bytes in such a table, whichever way it has travelled.
Column bytes_in(const Column& records);

}  // namespace spl::parts
