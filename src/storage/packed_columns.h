// Columns as bytes for another process, in the codecs of a spill. Records of tables in memory go by id, so
// both sides must number those tables alike, in their Pins.
#pragma once

#include "data/column.h"
#include "data/cycles.h"
#include "storage/pins.h"

namespace spl::storage {

void pack_column(const Column& column, Pins& pins, ByteWriter& out);
Column unpack_column(ByteReader& in, Pins& pins);

// The tables in `pins`, and those that they reach, which it adds. Throws if there is a handle among them, or
// if `out` grows past `most_bytes`.
void pack_tables(Pins& pins, size_t most_bytes, ByteWriter& out);
// Requires: empty pins.
void unpack_tables(ByteReader& in, Pins& pins, CycleCollector& cycles);

}  // namespace spl::storage
