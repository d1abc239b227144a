// Reads and writes Parquet, through a module that is loaded on first use.
#pragma once

#include "base/services.h"
#include "data/stream.h"

namespace spl {

// What is known of a field in some rows. Every value that is not null lies from `least` to `most`.
struct Bounds {
  Value least;
  Value most;
  bool has_nulls;
};
using BoundsOf = std::function<std::optional<Bounds>(Symbol field)>;
// False if no row within such bounds is wanted.
using RowsTest = std::function<bool(const BoundsOf&)>;

struct ParquetReadOptions {
  // Part `part` of `parts`, counted from 0 and cut between row groups.
  size_t part = 0;
  size_t parts = 1;
  RowsTest may_match;  // Optional. It is asked about each row group.
};

// A row group is a morsel, and only the wanted columns are read.
std::unique_ptr<Source> open_parquet_source(Services& services, const std::string& path,
                                            ParquetReadOptions options);

inline constexpr size_t kParquetGroupRows = 131'072;
std::unique_ptr<Sink> open_parquet_sink(Services& services, const std::string& path, Ref<Schema> schema);

}  // namespace spl
