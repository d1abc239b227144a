#include "storage/stored_schema.h"

#include <unordered_set>

namespace spl::storage {

void write_schema(const Schema& schema, ByteWriter& out) {
  out.put<uint32_t>(static_cast<uint32_t>(schema.size()));
  for (const Symbol name : schema.names()) out.put_text(name.text());
  out.put<uint32_t>(static_cast<uint32_t>(schema.key().size()));
  for (const size_t field : schema.key()) out.put<uint32_t>(static_cast<uint32_t>(field));
}

Ref<Schema> read_schema(ByteReader& in) {
  std::vector<Symbol> names;
  std::unordered_set<std::string_view> seen;
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const std::string_view name = in.get_text();
    require_format(seen.insert(name).second);
    names.emplace_back(name);
  }
  std::vector<size_t> key;
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    key.push_back(in.get<uint32_t>());
    require_format(key.back() < names.size());
  }
  return make<Schema>(std::move(names), std::move(key));
}

void pack_schema(const Schema& schema, ByteWriter& out) {
  write_schema(schema, out);
  out.put<uint8_t>(schema.has_time_key() ? 1 : 0);
}

Ref<Schema> unpack_schema(ByteReader& in) {
  const Ref<Schema> plain = read_schema(in);
  return in.get<uint8_t>() == 0 ? plain : make<Schema>(plain->names(), plain->key(), true);
}

}  // namespace spl::storage
