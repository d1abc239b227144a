#include "exec/table_index.h"

#include <algorithm>
#include <unordered_set>

#include "data/column_blend.h"
#include "data/index_lock.h"
#include "expr/field_list.h"

namespace spl {
namespace {

std::vector<Store*> stores_of(const Column& records) {
  if (records.holds_records()) return {&records.store()};
  std::unordered_set<Store*> stores;
  for (size_t i = 0; i < records.size(); ++i) {
    if (const Value member = records.get(i); member.is(Type::Record)) stores.insert(member.as_record().store);
  }
  return {stores.begin(), stores.end()};
}

std::vector<Column> key_fields(const Column& records, const Schema& schema) {
  std::vector<Symbol> names;
  for (const size_t field : schema.key()) names.push_back(schema.names()[field]);
  return fields_of(records, Schema(std::move(names)));
}

// Null members have no key.
Mask present_in(const Column& members) {
  const Mask nulls = members.find_nulls();
  if (!nulls || std::memchr(nulls.data(), 1, members.size()) == nullptr) return {};
  return negation(nulls.data(), members.size());
}

[[noreturn]] void fail_repeated(const KeyFinder& finder, const Mask& present) {
  const Array<uint32_t> first(finder.keys()[0].size());
  finder.find(finder.keys(), present.data(), first.data());
  uint32_t row = 0;
  while (first[row] == row || first[row] == KeyFinder::kMissing) ++row;
  throw Error(fmt::format("the key {} is a duplicate: records {} and {} both have it",
                          key_text(finder.keys(), row), first[row] + 1, row + 1),
              "Keep one record for each key, as T.group@1(K) does, or pair every match with join(A,x;T,K).");
}

}  // namespace

TableIndex::TableIndex(Column members, std::vector<Column> keys, Workers* workers)
    : members_(std::move(members)), finder_(std::move(keys), present_in(members_), workers) {
  if (!finder_.has_repeats()) return;
  // Which of two equal plain values is found makes no difference.
  if (finder_.keys().size() > 1 || !is_same_memory(members_, finder_.keys()[0]))
    fail_repeated(finder_, present_in(members_));
}

Ref<TableIndex> TableIndex::build(const Sequence& table, Workers* workers) {
  const Column& members = table.members();
  const Ref<Schema> schema = members.type() == Type::Sequence ? nullptr : schema_of(members);
  if (!schema) return make<TableIndex>(members, std::vector{members}, workers);
  if (schema->key().empty()) {
    if (members.size() == 0) return make<TableIndex>(members, std::vector{members});
    throw Error("the table has no primary key", "Give it one with T.keys(K), or name the key, as in T:K.");
  }
  Ref<TableIndex> index = make<TableIndex>(members, key_fields(members, *schema), workers);
  if (schema->has_time_key()) index->versions_.emplace(index->keys(), present_in(members));
  index->watch_key_fields();
  return index;
}

void TableIndex::watch_key_fields() {
  for (Store* store : stores_of(members_)) {
    Watched& watched = watched_.emplace_back(Watched{Ref<Store>(store)});
    for (const size_t field : store->schema().key()) watched.fields.push_back(store->column(field));
  }
}

Column TableIndex::append(Sequence& table, const std::function<Column()>& store_records) {
  Ref<TableIndex> index(dynamic_cast<TableIndex*>(table.index.get()));
  table.index = nullptr;
  if (index && (!index->unique() || index->versions_ || !index->is_current(table))) index = nullptr;
  // While it shared their buffers, the columns could grow only by being copied.
  if (index) {
    index->members_ = {};
    index->watched_.clear();
  }
  Column records = store_records();
  table.edit().append(records);
  if (!index) return records;
  index->members_ = table.members();
  if (!index->add_keys(records)) return records;
  if (!index->is_pinned_) index->watch_key_fields();
  table.index = std::move(index);
  return records;
}

bool TableIndex::add_keys(const Column& records) {
  constexpr size_t kFewRows = 16;
  const size_t built = finder_.keys()[0].size();
  if (built < kFewRows || members_.size() > 2 * built || !records.holds_records()) return false;
  const std::vector<Column> keys = key_fields(records, records.store().schema());
  if (keys.size() != key_count() || !finder_.has_kinds_of(keys)) return false;
  const Mask known = finder_.contains(keys, nullptr);
  if (std::memchr(known.data(), 1, records.size()) != nullptr) return false;
  if (!appended_) appended_.emplace(key_count());
  appended_->insert(keys, nullptr, Array<uint32_t>(records.size()).data());
  is_in_order_ = false;
  return built + appended_->size() == members_.size();
}

std::vector<Column> TableIndex::keys() const {
  std::vector<Column> all = finder_.keys();
  for (size_t k = 0; appended_ && k < all.size(); ++k) all[k].append(appended_->keys()[k]);
  return all;
}

bool TableIndex::is_current(const Sequence& table) const {
  if (is_pinned_) return true;
  return is_same_memory(members_, table.members()) &&
         std::ranges::all_of(watched_, [](const Watched& watched) {
           return std::ranges::equal(
               watched.store->schema().key(), watched.fields, is_same_memory,
               [&](size_t field) -> const Column& { return watched.store->column(field); });
         });
}

Ref<const TableIndex> TableIndex::of(Sequence& table, Workers* workers) {
  const auto lock = lock_indexes();
  const auto* cached = dynamic_cast<const TableIndex*>(table.index.get());
  if (cached != nullptr && cached->is_current(table)) return Ref<const TableIndex>(cached);
  Ref<TableIndex> index = build(table, workers);
  table.index = index;
  return index;
}

Ref<const TableIndex> TableIndex::of(const Value& table, Workers* workers) {
  return table.is_null() ? Ref<const TableIndex>(build(Sequence(), workers))
                         : of(require_sequence(table), workers);
}

void TableIndex::pin(Sequence& table, Workers* workers) {
  Ref<TableIndex> index = build(table, workers);
  index->is_pinned_ = true;
  index->watched_.clear();
  const auto lock = lock_indexes();
  table.index = std::move(index);
}

// An empty table may not know how many parts its key has, and matches nothing.
void TableIndex::find(std::span<const Column> keys, const uint8_t* active, uint32_t* positions) const {
  if (versions_) return versions_->find(keys, active, positions);
  const size_t size = keys[0].size();
  if (members_.size() == 0) return static_cast<void>(std::fill_n(positions, size, KeyFinder::kMissing));
  finder_.find(keys, active, positions);
  if (!appended_) return;
  const Array<uint32_t> later(size);
  appended_->find(keys, active, later.data());
  for (size_t i = 0; i < size; ++i) {
    if (later[i] != KeyFinder::kMissing)
      positions[i] = static_cast<uint32_t>(finder_.keys()[0].size() + later[i]);
  }
}

uint32_t TableIndex::find(std::span<const Value> key) const {
  const std::optional<uint32_t> quick = versions_ ? std::nullopt : finder_.find_quickly(key);
  if (quick && (*quick != KeyFinder::kMissing || !appended_)) return *quick;
  std::vector<Column> parts;
  parts.reserve(key.size());
  for (const Value& part : key) parts.push_back(Column::constant(part, 1));
  const Array<uint32_t> position(1);
  find(parts, nullptr, position.data());
  return position[0];
}

Column TableIndex::records(std::span<const Column> keys, const uint8_t* active) const {
  const Array<uint32_t> positions(keys[0].size());
  find(keys, active, positions.data());
  return gather_found(members_, positions.data(), keys[0].size(), active);
}

void TableIndex::require_order() const {
  if (!is_in_order_) require_rising(keys(), "the table's records");
  is_in_order_ = true;
}

Mask TableIndex::contains(std::span<const Column> keys, const uint8_t* active) const {
  if (!versions_ && !appended_ && members_.size() > 0) return finder_.contains(keys, active);
  const Array<uint32_t> positions(keys[0].size());
  find(keys, active, positions.data());
  return found_mask(positions.data(), keys[0].size());
}

}  // namespace spl
