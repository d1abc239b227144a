// The work on a plan that any process can do, any number of times.
#pragma once

#include "runtime/parts/replay.h"

namespace spl::parts {

// A table of the part's pieces. A fault of the script or its data is in its report, for the driver to raise.
Value run_part(Replay& replay, uint32_t part);
// Fewer pieces of state that stand for these, which are records of one bucket.
Value combine_pieces(Replay& replay, const Column& pieces);
// The rows that the part's own steps give.
Value read_part(Replay& replay, uint32_t part);

}  // namespace spl::parts
