// Rows for Java, a column at a time. Batch.java and Column.java read them.
//
// A batch is the count of rows, the count of fields, their sized names, and their columns. With no fields,
// its one column holds the members. A column is a byte with its spl_type, and then:
// - for SPL_SEQUENCE, a handle, whose members Java asks for one by one;
// - otherwise a byte that says whether a byte for each row follows, 1 where it is null, and the values as in
//   Arrow. A bool takes a byte, decimals are led by their places, and text is its offsets and then its bytes.
#pragma once

#include "wire.h"

namespace spl::jni {

// `rows` is a sequence or a table.
void write_batch(Value rows, Writer& out);

}  // namespace spl::jni
