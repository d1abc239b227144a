#include "library/storage/table_cursor.h"

#include <numeric>

#include "data/column_blend.h"
#include "exec/fetch.h"
#include "exec/joins/order_check.h"
#include "exec/projection.h"
#include "exec/sorting/external.h"
#include "exec/table_index.h"
#include "expr/subscript.h"
#include "library/rows/delayed.h"
#include "library/storage/stored_expression.h"

namespace spl {
namespace {

std::vector<ScanFilter> filters_of(const Call& call, Frame& frame, const Schema& fields,
                                   std::span<const Call::Item> items) {
  const Ref<Context> context = Context::frozen(frame, call, call.slots());
  std::vector<ScanFilter> filters;
  for (const Call::Item& item : items) {
    if (item[0] == nullptr) continue;
    if (item.size() == 1) {
      add_conditions(filters, {context, item[0]});
      continue;
    }
    const Node* mark = item.size() > 2 ? item[2] : nullptr;
    if (mark != nullptr && !mark->is(Expression::Kind::Position) && mark->text() != "null")
      mark->fail_here("after K:T there may stand only null or #");
    Value table = value_of(item[1], frame);
    if (table.is_null()) table = sequence_of({});
    require_sequence(table);
    const auto kind = mark == nullptr          ? ScanFilter::Kind::Key
                      : mark->text() == "null" ? ScanFilter::Kind::AbsentKey
                                               : ScanFilter::Kind::Position;
    filters.push_back({kind, {context, item[0]}, field_named(*item[0], fields), std::move(table)});
  }
  return filters;
}

// The stored fields that the list picks, if that is all it does. A column's name is never a variable here.
std::optional<std::vector<size_t>> picked_fields(const FieldList& columns, const Schema& stored,
                                                 Frame& frame) {
  std::vector<size_t> fields;
  for (size_t k = 0; k < columns.size(); ++k) {
    const Node* column = columns.values()[k];
    if (column == nullptr || columns.is_named(k) || !column->is(Expression::Kind::Name)) return std::nullopt;
    if (!stored.find(Symbol(column->syntax().text)) && (!column->name() || column->storage(frame) != nullptr))
      return std::nullopt;
    fields.push_back(field_named(*column, stored));
  }
  return fields;
}

// Under @w, the key and the update mark are read even if they are not listed.
void add_key_and_mark(const StoredFields& fields, std::vector<size_t>& outputs) {
  std::vector<size_t> needed = fields.key;
  if (const std::optional<size_t> mark = fields.snapshot->definition().update_mark()) needed.push_back(*mark);
  std::erase_if(needed, [&](size_t field) { return std::ranges::count(outputs, field) > 0; });
  outputs.insert(outputs.begin(), needed.begin(), needed.end());
}

Ref<Cursor> parted_cursor(const Call& call, Frame& frame, const Value& receiver) {
  const Parting parting(call, item_at(call, 2, 0), frame);
  const std::shared_ptr<const Snapshot> rows = receiver.as_object<OpenTable>()->snapshot(
      frame.services(), call.has('w') ? storage::SharedKeys::LastZoneWins : storage::SharedKeys::KeepAll);
  Ref<Cursor> cursor =
      listed_cursor(call, frame, plan_scan(call, frame, rows, call.section(1)), FieldList(call), &parting);
  if (!call.has('z')) return cursor;
  const NodeRef backwards = bind_text(call, frame, "-#");
  const Value reversed = cursor->consume(
      sort_consumer(make<Context>(frame, call), cursor->shape(), std::array{backwards.get()}, false), call);
  return Ref<Cursor>(reversed.as_object<Cursor>());
}

Value load(const Call& call, Frame& /*frame*/, const Value& receiver) {
  Value rows = fetch_table(*receiver.as_object<Cursor>(), call);
  const Ref<Schema> schema = rows.as_sequence().table() != nullptr
                                 ? rows.as_sequence().table()->shared_schema()
                                 : schema_of(rows.as_sequence().members());
  if (!schema) return rows;
  std::vector<size_t> key = call.count() > 0 ? std::vector<size_t>() : schema->key();
  for (const Node* field : call.items(0)) {
    if (field != nullptr) key.push_back(field_named(*field, *schema));
  }
  const Column& members = rows.as_sequence().members();
  const bool has_time_key = call.count() > 0 ? call.has('t') : schema->has_time_key();
  return table_of(store_of(make<Schema>(schema->names(), std::move(key), has_time_key),
                           fields_of(members, *schema), members.size()));
}

Ref<Step> probe_step(const Shape& input, const ScanFilter& filter) {
  const Symbol field = input.schema->names()[filter.field];
  const auto apply = [filter, schema = input.schema](Loop& loop, const Flow& flow) {
    std::vector<Column> columns = fields_of(loop.members(), *schema);
    const Ref<const TableIndex> index =
        filter.kind != ScanFilter::Kind::Position ? TableIndex::of(filter.table) : nullptr;
    Column& keys = columns[filter.field];
    const uint8_t* active = loop.active().data();
    if (filter.kind != ScanFilter::Kind::AbsentKey)
      keys = index ? index->records({&keys, 1}, active)
                   : members_at(filter.table.as_sequence().members(), keys, active);
    Mask keep = filter.kind == ScanFilter::Kind::AbsentKey
                    ? negation(index->contains({&keys, 1}, active).data(), loop.size())
                    : keys.find_true();
    flow.emit(
        thinned({Column::records(store_of(schema, std::move(columns), loop.size(), Store::Life::Passing), 0,
                                 loop.size()),
                 both(std::move(keep), active, loop.size())}));
  };
  return row_step(filter.filter.context, input, {.output = input.changing({&field, 1}), .apply = apply});
}

}  // namespace

ScanPlan plan_scan(const Call& call, Frame& frame, OpenTable& table, std::span<const Call::Item> filters) {
  return plan_scan(call, frame, table.snapshot(frame.services()), filters);
}

ScanPlan plan_scan(const Call& call, Frame& frame, const std::shared_ptr<const Snapshot>& rows,
                   std::span<const Call::Item> filters) {
  const auto fields = std::make_shared<StoredFields>(rows, rows->child_names());
  ScanPlan plan{fields, std::vector<size_t>(fields->schema->size()),
                filters_of(call, frame, *fields->schema, filters)};
  std::iota(plan.outputs.begin(), plan.outputs.end(), 0);
  return plan;
}

Ref<Cursor> listed_cursor(const Call& call, Frame& frame, ScanPlan plan, const FieldList& columns,
                          const Parting* parting) {
  const auto picked =
      columns.size() == 0 ? plan.fields->defaults : picked_fields(columns, *plan.fields->schema, frame);
  if (picked) plan.outputs = *picked;
  if (picked && call.has('w')) add_key_and_mark(*plan.fields, plan.outputs);
  std::shared_ptr<Feed> feed = scan_feed(frame.workspace(), std::move(plan));
  Ref<Cursor> cursor = parting != nullptr ? parting->cursor(frame.workspace(), std::move(feed))
                                          : make<Cursor>(frame.workspace(), std::move(feed));
  if (!picked)
    cursor->attach(projection_step(Context::frozen(frame, call, call.slots()), cursor->shape(), columns));
  return cursor;
}

Ref<Cursor> whole_cursor(Workspace& workspace, const std::shared_ptr<const Snapshot>& rows,
                         bool sees_family) {
  const auto fields = std::make_shared<StoredFields>(rows, rows->child_names());
  ScanPlan plan{fields, fields->defaults};
  if (sees_family) {
    plan.outputs.resize(fields->schema->size());
    std::iota(plan.outputs.begin(), plan.outputs.end(), 0);
  }
  return make<Cursor>(workspace, scan_feed(workspace, std::move(plan)));
}

Ref<Cursor> memory_cursor(const Call& call, Frame& frame, const Value& table) {
  Workspace& workspace = frame.workspace();
  const Ref<Schema> schema = cursor_of(workspace, table)->shape().schema;
  if (!schema) fail("only a table has columns and filters for its cursor");
  const Parting parting(call, call.function_name() == "icursor" ? nullptr : item_at(call, 2, 0), frame);
  std::vector<Symbol> order;
  if (parting.leader) order.push_back(schema->names()[schema->key().empty() ? 0 : schema->key()[0]]);
  require_order(table.as_sequence().members(), order);
  Ref<Cursor> cursor = parting.cursor(
      workspace, sequence_feed(workspace, table.as_sequence().members(), schema, std::move(order)));
  const Ref<Context> context = Context::frozen(frame, call, call.slots());
  // Filters may assign to fields, which must not show in the table.
  const auto copy = [schema](Loop& loop, const Flow& flow) {
    flow.emit({Column::records(
        store_of(schema, fields_of(loop.members(), *schema), loop.size(), Store::Life::Passing), 0,
        loop.size())});
  };
  cursor->attach(
      row_step(context, cursor->shape(), {.output = {schema, true, cursor->shape().order}, .apply = copy}));
  for (const ScanFilter& filter : filters_of(call, frame, *schema, call.section(1))) {
    cursor->attach(filter.kind == ScanFilter::Kind::Condition
                       ? filter_step(context, cursor->shape(), *filter.filter.condition)
                       : probe_step(cursor->shape(), filter));
  }
  if (call.count() > 0) cursor->attach(projection_step(context, cursor->shape(), FieldList(call)));
  return cursor;
}

Value fetch_table(Cursor& cursor, const Call& call) {
  Value rows = cursor.consume(fetch_consumer(cursor.workspace.services.counters), call);
  if (!rows.is_null()) return rows;
  return cursor.shape().schema ? table_of(make<Store>(cursor.shape().schema, 0)) : sequence_of({});
}

void add_table_cursor(Library& library) {
  constexpr std::string_view kParams = "x:C,...;w:T:z,...;k:n";
  constexpr OptionHelp kColumnsHint{'v', "A hint; batches are columns unasked."};
  constexpr OptionHelp kCloseHint{'x', "A hint; the table closes when nothing refers to it."};
  constexpr OptionHelp kPartsHint{'p', "A hint; parts never split a leading key."};
  constexpr OptionHelp kLastZoneWins{'w',
                                     "Of the zones that have a key, only the last counts, and its update "
                                     "mark may delete the row. The key and the mark are always read."};
  library.add(consuming(
      {.receiver = "ctx",
       .name = "cursor",
       .params = kParams,
       .options = {kMulticursor,
                   kColumnsHint,
                   kCloseHint,
                   kPartsHint,
                   kLastZoneWins,
                   {'g', "A hint that the rows will be grouped."},
                   {'z', "In reverse order."},
                   {'k', "Match the other multicursor's first key, as is always done."}},
       .doc = "A cursor of the columns x, for the rows that pass every filter w. K:T keeps the rows whose K "
              "is a key of table T, and puts that "
              "record in K; K:T:null keeps the others; K:T:# takes K as a position. Last comes a part k:n, "
              "or a multicursor to keep in step with.",
       .example = {"=file(\"t.ctx\").create(#k,v).append([{k:1,v:5},{k:2,v:6}])\n=A1.cursor(v;k>1).fetch()",
                   R"([{"v":6}])"}},
      [](const Call& call, Frame& frame, const Value& receiver) {
        return Value(parted_cursor(call, frame, receiver));
      }));
  const auto whole = [](const Call& call, Frame& frame, const Value& receiver) {
    return fetch_table(*parted_cursor(call, frame, receiver), call);
  };
  for (const auto& [name, example] :
       {std::pair{"import", "=file(\"t.ctx\").create(#k).append([{k:1},{k:2}]).import(;k>1)"},
        {"memory", "=file(\"t.ctx\").create(#k).append([{k:1},{k:2}]).memory(;k>1)"}}) {
    library.add(consuming(
        {.receiver = "ctx",
         .name = name,
         .params = kParams,
         .options = {kMulticursor, kColumnsHint, kCloseHint, kPartsHint, kLastZoneWins},
         .doc = "A table of the rows that cursor would give, with the stored key if its columns are there.",
         .example = {example, R"([{"k":2}])"}},
        whole));
  }
  library.add(consuming({.receiver = "cs",
                         .name = "memory",
                         .params = "K,...",
                         .options = {kPartsHint, kColumnsHint, {'t', "The last K is a time key."}},
                         .doc = "A table of the rows, with the key K.",
                         .example = {"=[{k:1,v:5}].cursor().memory(k).find(1).v", "5"}},
                        load));
}

}  // namespace spl
