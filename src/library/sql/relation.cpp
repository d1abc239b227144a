#include "library/sql/relation.h"

#include "data/text_scanner.h"
#include "exec/fetch.h"
#include "expr/field_list.h"

namespace spl::sql {

Relation Relation::of(Ref<Cursor> cursor, const std::string& table) {
  Relation relation{std::move(cursor)};
  for (const Symbol name : relation.cursor->shape().schema->names())
    relation.attributes.push_back({table, name.text(), name.text()});
  return relation;
}

const Attribute* Relation::find(const Expr& column) const {
  const Attribute* best = nullptr;
  int best_rank = 0;
  bool is_ambiguous = false;
  for (const Attribute& attribute : attributes) {
    if (!equal_ignoring_case(attribute.name, column.text) ||
        (!column.table.empty() && !equal_ignoring_case(attribute.table, column.table))) {
      continue;
    }
    const int rank = (attribute.is_hidden ? 1 : 3) + (attribute.name == column.text ? 1 : 0);
    if (rank >= best_rank) is_ambiguous = rank == best_rank && !attribute.is_hidden;
    if (rank > best_rank) best = &attribute;
    best_rank = std::max(best_rank, rank);
  }
  if (is_ambiguous)
    column.fail_here(fmt::format("more than one column is named {}", column.text),
                     "Put its table's alias and a dot before it.");
  return best;
}

std::vector<std::string> Relation::names() const {
  std::vector<std::string> names;
  for (const Attribute& attribute : attributes) {
    if (!attribute.is_hidden) names.push_back(attribute.name);
  }
  return names;
}

Type Relation::sampled_type(const std::string& name) const {
  const std::shared_ptr<Feed> feed = cursor && cursor->row_count() ? cursor->feed()->again({}) : nullptr;
  if (!feed) return Type::Null;
  const Ref<Cursor> sample = make<Cursor>(cursor->workspace, feed);
  const Cursor::Reading reading(*sample);
  FieldSet wanted;
  wanted.add(Symbol(name));
  sample->narrow(wanted);
  Batch batch;
  if (!sample->pull(batch) || !batch.members.holds_records()) return Type::Null;
  const std::optional<size_t> field = batch.members.store().schema().find(Symbol(name));
  return field ? batch.members.store().column(*field).type() : Type::Null;
}

Ref<Store> Relation::fetch(const Node& call) const {
  const Ref<Schema> schema = make<Schema>(cursor->shape().schema->names());
  const Value rows = cursor->consume(fetch_consumer(cursor->workspace.services.counters), call);
  if (rows.is_null()) return make<Store>(schema, 0);
  return store_of(schema, fields_of(rows.as_sequence().members(), *schema), rows.as_sequence().size());
}

void Relation::continue_with(Ref<Store> rows) {
  cursor = cursor_of(cursor->workspace, table_of(std::move(rows)));
  kept = nullptr;
}

}  // namespace spl::sql
