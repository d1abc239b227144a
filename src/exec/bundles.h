// Gathering a stream's rows into large bundles of columns, for sorting or encoding. The ordered step only
// lists pieces; joining them is left to whichever thread takes the bundle.
#pragma once

#include "exec/step.h"

namespace spl {

struct Bundle final : Object {
  [[nodiscard]] std::string describe() const override { return "bundle of rows"; }
  // Empties the bundle.
  // With `keeps_codes`, text that has one small dictionary throughout stays coded.
  [[nodiscard]] std::vector<Column> take_joined(bool keeps_codes = false);

  std::vector<std::vector<Column>> pieces;
  size_t rows = 0;
  size_t bytes = 0;
  uint64_t number = 0;
};

// A batch that carries a bundle of one piece, for bundling_step(). Requires: at least one column.
Batch as_piece(std::vector<Column> columns);
Bundle& bundle_in(const Batch& batch);

struct BundleSize {
  size_t rows;
  size_t bytes;
  bool keeps_first_column_whole = false;  // Where it can, it cuts between two of its values.
  size_t wide_bytes = SIZE_MAX;           // A lower limit, for rows of more than a kilobyte.
};
Ref<Step> bundling_step(BundleSize size);

// Encodes and writes the pieces that reach it, and commits when the result is taken. `open` is called once,
// before the first rows are encoded, or at the end if there are none.
Consumer sink_consumer(std::function<std::unique_ptr<Sink>()> open, size_t group_rows,
                       bool keeps_first_column_whole);

}  // namespace spl
