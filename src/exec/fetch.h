// Taking rows from a cursor into memory. Each gives a table if the rows are copies, and null if there are
// none.
#pragma once

#include "exec/cursor.h"

namespace spl {

// With `peeks`, the rows stay in the cursor too.
Value fetch_rows(Cursor& cursor, uint64_t count, bool peeks = false);
// One run of rows with the same x. If x is a condition, up to the next row for which it is true.
Value fetch_run(Cursor& cursor, const Node& x, Frame& frame, bool peeks = false);
// Returns how many rows there were.
uint64_t skip_rows(Cursor& cursor, uint64_t count);

// For all that is left.
Consumer fetch_consumer(FieldSet wanted = FieldSet::all());
// The same, which tells from the source's progress how much room the rows will need.
Consumer fetch_consumer(const Counters& counters, FieldSet wanted = FieldSet::all());
Consumer count_consumer();

}  // namespace spl
