#pragma once

#include "data/schema.h"
#include "storage/bytes.h"

namespace spl::storage {

void write_schema(const Schema& schema, ByteWriter& out);
Ref<Schema> read_schema(ByteReader& in);

inline bool same_fields(const Schema& a, const Schema& b) {
  return a.names() == b.names() && a.key() == b.key();
}
// The same with its time key, for bytes that no file keeps.
void pack_schema(const Schema& schema, ByteWriter& out);
Ref<Schema> unpack_schema(ByteReader& in);

}  // namespace spl::storage
