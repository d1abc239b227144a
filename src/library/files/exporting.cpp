#include "library/files/exporting.h"
#include "library/files/copies.h"

#include "connectors/text/text_sink.h"
#include "data/absorb.h"
#include "data/value_text.h"
#include "exec/bundles.h"
#include "exec/cursor.h"
#include "exec/fetch.h"
#include "exec/projection.h"
#include "library/rows/delayed.h"
#include "storage/table_file.h"

namespace spl {
namespace {

constexpr size_t kTextGroupRows = 16'384;

// Null for plain values.
Ref<Schema> record_fields(const Column& members) {
  for (size_t i = 0; members.type() >= Type::Record && i < members.size(); ++i) {
    const Value member = members.get(i);
    if (!member.is_null())
      return member.is(Type::Record) ? member.as_record().store->shared_schema() : nullptr;
  }
  return nullptr;
}

std::vector<Column> columns_of(const Column& members, const Schema* fields) {
  if (fields == nullptr) return {members};
  if (fields->size() == 0) fail("records with no field cannot be exported");
  // Only boxed members can be records of several tables.
  for (size_t i = 0; i < members.size(); ++i) {
    const Value member = members.get(i);
    if (!member.is(Type::Record)) continue;
    if (member.as_record().store->schema().size() > fields->size())
      throw Error("the records do not all have the same fields", "Name the fields to export.");
    if (!members.is_boxed()) break;
  }
  return fields_of(members, *fields);
}

TextWriteOptions write_options(const Call& call, Frame& frame) {
  const Value separator = value_of(call.slot(1, 0), frame);
  return {.separator = std::string(!separator.is_null() ? require_text(separator)
                                   : call.has('c')      ? ","
                                                        : "\t"),
          .header = call.has('t'),
          .csv = call.has('c'),
          .quote_text = call.has('q'),
          .doubled_quotes = call.has('o'),
          .crlf = call.has('w'),
          .append = call.has('a')};
}

Ref<Cursor> rows_to_export(const Call& call, Frame& frame, const Value& source,
                           std::span<const Call::Item> fields) {
  Ref<Cursor> cursor = cursor_of(frame.workspace(), source);
  if (!fields.empty())
    cursor->attach(projection_step(make<Context>(frame, call), cursor->shape(), FieldList(fields)));
  return cursor;
}

// The field whose runs are those of x. Unless x is a field, it adds one that only the file sees.
size_t run_field_of(const Call& call, Frame& frame, Cursor& cursor, const Node& x) {
  const Ref<Schema> fields = cursor.peek_schema();
  if (!fields) return 0;
  if (x.name() || x.is(Expression::Kind::FieldAt)) return field_named(x, *fields);
  std::vector<Symbol> names = fields->names();
  names.emplace_back(TableDefinition::kRunField);
  const Ref<Schema> marked = make<Schema>(std::move(names));
  const auto mark = [&x, fields, marked](Loop& loop, const Flow& flow) {
    std::vector<Column> columns = columns_of(loop.members(), fields.get());
    columns.push_back(loop.evaluate(&x));
    flow.emit({Column::records(store_of(marked, std::move(columns), loop.size(), Store::Life::Passing), 0,
                               loop.size()),
               loop.active()});
  };
  RowOperation operation;
  operation.nodes = {&x};
  operation.output = {marked, true};
  operation.also_reads = FieldSet::all();
  operation.apply = mark;
  attach_operation(call, frame, cursor, std::move(operation));
  return fields->size();
}

// For @bw: sequences of values, below one of field names. Records have their names already.
Value with_named_fields(const Value& source) {
  if (!source.is(Type::Sequence))
    throw Error("export@bw takes a sequence of rows", "For a cursor, use @b alone.");
  const Sequence& rows = source.as_sequence();
  if (rows.size() == 0 || !rows.get(0).is(Type::Sequence)) return source;
  const Column header = rows.get(0).as_sequence().members();
  std::vector<Symbol> names;
  for (size_t k = 0; k < header.size(); ++k) names.emplace_back(to_text(header.get(k)));
  std::vector<Column> columns(names.size());
  for (size_t i = 1; i < rows.size(); ++i) {
    const Column row = require_sequence(rows.get(i)).members();
    if (row.size() > names.size()) fail("row {} has more values than the first row has names", i + 1);
    for (size_t k = 0; k < names.size(); ++k) columns[k].push_back(k < row.size() ? row.get(k) : Value());
  }
  return table_of(store_of(make<Schema>(std::move(names)), std::move(columns), rows.size() - 1));
}

Value export_file(const Call& call, Frame& frame, const Value& receiver) {
  const FileHandle& file = *receiver.as_object<FileHandle>();
  frame.workspace().state<FileCopies>().require_original(file.path);
  const bool is_binary = call.has('b') || call.has('z');
  Value source = call.argument(0)->eval(frame);
  if (is_binary && call.has('w')) source = with_named_fields(source);
  const Ref<Cursor> cursor =
      rows_to_export(call, frame, std::exchange(source, {}), call.section(0).subspan(1));
  if (is_binary) {
    const Node* runs = call.slot(1, 0);
    const auto run_field =
        runs != nullptr ? std::optional(run_field_of(call, frame, *cursor, *runs)) : std::nullopt;
    return cursor->consume(
        bin_file_consumer(frame.workspace(), file, cursor->shape(), call.has('a'), run_field), call);
  }
  return cursor->consume(
      text_file_consumer(frame.workspace(), file, cursor->shape(), write_options(call, frame)), call);
}

Value export_text(const Call& call, Frame& frame, const Value& receiver) {
  const Ref<Cursor> cursor = rows_to_export(call, frame, receiver, call.section(0));
  const Value rows = cursor->consume(fetch_consumer(), call);
  const Column members = rows.is_null() ? Column() : rows.as_sequence().members();
  const Ref<Schema> fields = cursor->shape().schema ? cursor->shape().schema : record_fields(members);
  return Value(rows_as_text(fields.get(), columns_of(members, fields.get()), write_options(call, frame)));
}

}  // namespace

Consumer exporter(const Shape& input, size_t group_rows, bool keeps_first_field_whole,
                  std::function<std::unique_ptr<Sink>(Ref<Schema>, bool is_known)> open) {
  const auto fields = std::make_shared<std::optional<Ref<Schema>>>();
  if (input.schema) *fields = input.schema;
  const auto to_piece = [fields](const Batch& batch, const Flow& flow) {
    const Column members = active_members(batch);
    if (!*fields) *fields = record_fields(members);
    flow.emit(as_piece(columns_of(members, (*fields)->get())));
  };
  Consumer consumer = sink_consumer(
      [fields, open = std::move(open)] { return open(fields->value_or(nullptr), fields->has_value()); },
      group_rows, keeps_first_field_whole);
  consumer.steps.insert(
      consumer.steps.begin(),
      plain_step(input.schema ? Concurrency::Parallel : Concurrency::Ordered, FieldSet::all(), to_piece));
  return consumer;
}

Consumer text_file_consumer(Workspace& workspace, const FileHandle& file, const Shape& input,
                            TextWriteOptions options) {
  options.charset = file.charset;
  const auto open = [&services = workspace.services, path = file.path, options](Ref<Schema> fields,
                                                                                bool /*is_known*/) {
    return open_text_sink(services, path, std::move(fields), options);
  };
  return exporter(input, kTextGroupRows, false, open);
}

Consumer bin_file_consumer(Workspace& workspace, const FileHandle& file, const Shape& input, bool appends,
                           std::optional<size_t> run_field, FileKind kind) {
  Services& services = workspace.services;
  const auto table = std::make_shared<std::shared_ptr<TableFile>>();
  const auto open = [=, &services, path = file.path](const Ref<Schema>& fields, bool is_known) {
    const std::vector<Symbol> names = fields ? fields->names() : std::vector{Symbol("_1")};
    if (!appends || !services.files.exists(path)) {
      *table = TableFile::create(services, path,
                                 {kind, make<Schema>(names), run_field.has_value(), run_field.value_or(0)},
                                 appends ? File::IfExists::Fail : File::IfExists::Replace);
    } else if (*table = TableFile::open(services, path);
               is_known && (*table)->definition().schema->names() != names) {
      std::vector<std::string> stored = (*table)->definition().schema->name_texts();
      const bool has_runs = std::erase(stored, TableDefinition::kRunField) > 0;
      throw Error(fmt::format("{} has other fields than these rows", path),
                  suggest_name("", stored) +
                      (has_runs ? " Give the expression after ; that it was written with." : ""));
    }
    return (*table)->append();
  };
  Consumer consumer = exporter(input, kGroupRows, run_field == 0, open);
  consumer.result = [table, commit = std::move(consumer.result)] {
    commit();
    (*table)->publish();
    return Value();
  };
  return consumer;
}

void add_exporting(Library& library) {
  std::vector<OptionHelp> options = {{'t', "Write a header line."},
                                     {'c', "Part fields with commas, and quote what needs it."},
                                     {'w', "End lines with CR LF."},
                                     {'q', "Quote all text."},
                                     {'o', "Double a quote inside quotes."}};
  library.add(consuming({.receiver = "A",
                         .name = "export",
                         .params = "x:F,...;sep",
                         .options = options,
                         .doc = "The members, or their x, as lines of text.",
                         .example = {"=[{a:1,b:2}].export@tc()", R"("a,b\n1,2")"}},
                        export_text));
  options.insert(
      options.end(),
      {{'a', "Append to the file."},
       {'b',
        "Write a bin file. After `;`, a field or expression whose runs no part may split. With @w, "
        "A holds sequences, and the first names the fields."},
       {'z', "The same as @b."}});
  library.add(
      consuming({.receiver = "f",
                 .name = "export",
                 .params = "A,x:F,...;sep",
                 .required = 1,
                 .options = std::move(options),
                 .doc = "Writes a sequence or cursor, or its x, as text or as a bin file. The file changes "
                        "only if all goes well.",
                 .example = {"=file(\"a.btx\")\n>A1.export@b([{a:1}])\n=A1.import@b()", R"([{"a":1}])"}},
                export_file));
}

}  // namespace spl
