#include "storage/packed_columns.h"

#include "data/sequence.h"
#include "storage/codecs/chunk.h"
#include "storage/stored_schema.h"

namespace spl::storage {
namespace {

constexpr uint32_t kIsStore = UINT32_MAX;  // In place of the number of a table's store.

}  // namespace

void pack_column(const Column& column, Pins& pins, ByteWriter& out) {
  out.put<uint64_t>(column.size());
  if (column.size() > 0) write_nested(column, {&pins}, out);
}

Column unpack_column(ByteReader& in, Pins& pins) {
  const auto size = in.get<uint64_t>();
  return size > 0 ? open_nested(in, size, {&pins}).read(0, size, nullptr) : Column();
}

void pack_tables(Pins& pins, size_t most_bytes, ByteWriter& out) {
  // All must exist before any is filled, as they may refer to each other.
  ByteWriter heads;
  ByteWriter contents;
  const auto add = [&](const Column& column) {
    if (contents.size() + column.bytes() / 4 <= most_bytes) pack_column(column, pins, contents);
    if (contents.size() + column.bytes() / 4 > most_bytes)
      fail("the tables in memory that it uses take over {} MB", most_bytes >> 20);
  };
  for (uint32_t number = 0; number < pins.size(); ++number) {
    const Ref<Counted> object = pins.get<Counted>(number);
    if (const auto* store = dynamic_cast<const Store*>(object.get())) {
      heads.put<uint32_t>(kIsStore);
      heads.put<uint64_t>(store->size());
      pack_schema(store->schema(), heads);
      for (size_t field = 0; field < store->schema().size(); ++field) add(store->column(field));
    } else if (const auto* table = dynamic_cast<const Sequence*>(object.get())) {
      heads.put<uint32_t>(pins.add(*table->table()));
      add(table->members());
    } else {
      fail("a sequence that it uses holds a {}", static_cast<const Object&>(*object).describe());
    }
  }
  out.put<uint32_t>(static_cast<uint32_t>(pins.size()));
  out.put_bytes(heads.bytes());
  out.put_bytes(contents.bytes());
}

void unpack_tables(ByteReader& in, Pins& pins, CycleCollector& cycles) {
  std::vector<uint32_t> store_numbers;
  std::vector<Ref<Store>> stores;
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const bool is_store = store_numbers.emplace_back(in.get<uint32_t>()) == kIsStore;
    const auto size = is_store ? in.get<uint64_t>() : 0;
    stores.push_back(is_store ? make<Store>(unpack_schema(in), size) : nullptr);
  }
  for (size_t number = 0; number < stores.size(); ++number) {
    const size_t own = stores[number] ? number : store_numbers[number];
    require_format(own < stores.size() && stores[own]);
    const Ref<Counted> object = stores[number] ? Ref<Counted>(stores[own]) : make<Sequence>(stores[own]);
    pins.add(*object);
    cycles.watch(*object);
  }
  for (uint32_t number = 0; number < stores.size(); ++number) {
    if (!stores[number]) pins.get<Sequence>(number)->edit() = unpack_column(in, pins);
    for (size_t field = 0; stores[number] && field < stores[number]->schema().size(); ++field) {
      stores[number]->column(field) = unpack_column(in, pins);
      require_format(stores[number]->column(field).size() == stores[number]->size());
    }
  }
}

}  // namespace spl::storage
