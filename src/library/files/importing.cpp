// Reading text and bin files, whole or as cursors.
#include "library/files/importing.h"

#include <charconv>

#include "connectors/esproc/esproc_btx.h"
#include "connectors/text/text_source.h"
#include "exec/fetch.h"
#include "exec/projection.h"
#include "exec/scan/table_scan.h"
#include "expr/binder.h"
#include "expr/field_list.h"
#include "library/cursors/parts.h"
#include "library/files/formats.h"
#include "library/rows/delayed.h"
#include "library/storage/table_cursor.h"

namespace spl {
namespace {

Type type_named(const Node& node) {
  static constexpr std::array<std::pair<std::string_view, Type>, 9> kTypes = {{{"bool", Type::Bool},
                                                                               {"int", Type::Int},
                                                                               {"long", Type::Long},
                                                                               {"float", Type::Double},
                                                                               {"decimal", Type::Decimal},
                                                                               {"string", Type::String},
                                                                               {"date", Type::Date},
                                                                               {"time", Type::Time},
                                                                               {"datetime", Type::DateTime}}};
  const Symbol name = spelled_name(node);
  const auto* found = std::ranges::find(kTypes, name.text(), &std::pair<std::string_view, Type>::first);
  if (found == kTypes.end()) {
    node.fail_here(fmt::format("there is no type named {}", name.text()),
                   "The types are bool, int, long, float, decimal, string, date, time and datetime.");
  }
  return found->second;
}

TextField text_field(const Call::Item& item, Frame& frame) {
  if (item[0] == nullptr) fail("a field to read has no name");
  TextField field;
  const std::string& text = item[0]->syntax().text;
  if (item[0]->is(Expression::Kind::FieldAt)) {
    std::from_chars(text.data(), text.data() + text.size(), field.position);
  } else {
    field.name = spelled_name(*item[0]).text();
  }
  if (item.size() > 1 && item[1] != nullptr) field.type = type_named(*item[1]);
  if (item.size() > 2 && item[2] != nullptr) field.format = require_text(item[2]->eval(frame));
  return field;
}

TextReadOptions read_options(const Call& call, Frame& frame, std::span<const Call::Item> fields,
                             const Node* separator_node) {
  const Value separator = value_of(separator_node, frame);
  TextReadOptions options{.separator = std::string(!separator.is_null() ? require_text(separator)
                                                   : call.has('c')      ? ","
                                                                        : "\t"),
                          .header = call.has('t'),
                          .csv = call.has('c'),
                          .quoted = call.has('q'),
                          .doubled_quotes = call.has('o'),
                          .whole_lines = call.has('s'),
                          .plain_values = call.has('i'),
                          .keep_blanks = call.has('k'),
                          .all_text = call.has('f'),
                          .missing_is_null = call.has('e'),
                          .drop_ragged = call.has('n'),
                          .drop_misfits = call.has('d'),
                          .strict = call.has('v'),
                          .brackets = call.has('p'),
                          .single_quotes = call.has('a'),
                          .continued_lines = call.has('l'),
                          .sequences = call.has('w'),
                          .infer_from_all_rows = call.function_name() == "import"};
  options.guesses = options.infer_from_all_rows;
  for (const Call::Item& item : fields) options.fields.push_back(text_field(item, frame));
  return options;
}

Ref<Cursor> esproc_cursor(const Call& call, Frame& frame, const FileHandle& file, const Parting& parting) {
  if (call.has('i') || call.has('e')) fail("@i and @e cannot be used on a btx of esProc's");
  Ref<Cursor> cursor = parting.cursor(frame.workspace(), esproc_btx_feed(frame.services(), file.path));
  if (call.count() > 0)
    cursor->attach(projection_step(make<Context>(frame, call), cursor->shape(), FieldList(call.section(0))));
  return cursor;
}

Ref<Cursor> bin_cursor(const Call& call, Frame& frame, const FileHandle& file, const Parting& parting) {
  const auto fields = std::make_shared<StoredFields>(TableFile::open(frame.services(), file.path)->snapshot(),
                                                     std::vector<std::string>());
  ScanPlan plan{fields, call.count() == 0 ? fields->defaults : std::vector<size_t>()};
  std::vector<Symbol> names;
  for (const Call::Item& item : call.section(0)) {
    if (item[0] == nullptr || item.size() > 1)
      fail("a bin file's fields have their types already, so only their names are listed");
    const bool is_absent = call.has('e') && !item[0]->is(Expression::Kind::FieldAt) &&
                           !fields->schema->find(spelled_name(*item[0]));
    if (!is_absent) plan.outputs.push_back(field_named(*item[0], *fields->schema));
    names.push_back(is_absent ? spelled_name(*item[0]) : fields->schema->names()[plan.outputs.back()]);
  }
  const bool has_absent = names.size() > plan.outputs.size();
  const bool gives_values = call.has('i') && plan.outputs.size() == 1;
  Ref<Cursor> cursor = parting.cursor(frame.workspace(), scan_feed(frame.workspace(), std::move(plan)));
  if (!has_absent && !gives_values) return cursor;
  const Ref<Schema> schema = has_absent ? make<Schema>(std::move(names)) : nullptr;
  const auto reshape = [schema](Loop& loop, const Flow& flow) {
    if (!schema) return flow.emit({field_of(loop.members(), 0)});
    const Ref<Store> store = make<Store>(schema, loop.size(), Store::Life::Passing);
    const Schema& stored = loop.members().store().schema();
    for (size_t field = 0; field < stored.size(); ++field)
      store->column(schema->require(stored.names()[field])) = field_of(loop.members(), field);
    flow.emit({Column::records(store, 0, loop.size())});
  };
  attach_operation(call, frame, *cursor,
                   {.output = {schema, true}, .also_reads = FieldSet::all(), .apply = reshape});
  return cursor;
}

Ref<Cursor> file_cursor(const Call& call, Frame& frame, const Value& receiver) {
  const FileHandle& file = *receiver.as_object<FileHandle>();
  Services& services = frame.services();
  // With no part before it, the separator may stand first.
  const Node* lone =
      call.section(1).size() == 1 && call.section(1)[0].size() == 1 ? call.slot(1, 0) : nullptr;
  const bool is_separator = lone != nullptr && lone->effects() == kPure && lone->eval(frame).is(Type::String);
  Parting parting(call, is_separator ? nullptr : item_at(call, 1, 0), frame);
  Ref<Cursor> cursor;
  if (call.has('b')) {
    cursor = (is_esproc_btx(services, file.path) ? esproc_cursor : bin_cursor)(call, frame, file, parting);
  } else {
    const Node* separator = is_separator ? lone : call.slot(1, 1);
    const Part part = std::exchange(parting.part, {});
    cursor =
        parting.cursor(frame.workspace(), text_feed(call, frame, file, call.section(0), separator, part));
  }
  if (call.has('x')) cursor->on_close = [&services, path = file.path] { services.files.remove(path); };
  return cursor;
}

Value import_string(const Call& call, Frame& frame, const Value& receiver) {
  const auto open = [&](Part /*part*/) {
    return open_string_source(frame.services(), receiver.as_text(),
                              read_options(call, frame, call.section(0), call.slot(1, 0)));
  };
  return fetch_guessed_table(*make<Cursor>(frame.workspace(), source_feed(open)), call);
}

}  // namespace

std::shared_ptr<Feed> text_feed(const Call& call, Frame& frame, const FileHandle& file,
                                std::span<const Call::Item> fields, const Node* separator, Part part) {
  TextReadOptions options = read_options(call, frame, fields, separator);
  options.charset = file.charset;
  const auto open = [&services = frame.services(), path = file.path, options](Part wanted) {
    TextReadOptions own = options;
    own.part = wanted.index + 1;
    own.parts = wanted.count;
    return open_text_source(services, path, std::move(own));
  };
  return source_feed(open, part);
}

Value fetch_guessed_table(Cursor& cursor, const Call& call, const std::function<void(Cursor&)>& prepare) {
  try {
    return fetch_table(cursor, call);
  } catch (const WrongGuess& wrong) {
    const Ref<Cursor> again =
        make<Cursor>(cursor.workspace, source_feed([&](Part) { return wrong.settled(); }));
    if (prepare) prepare(*again);
    return fetch_table(*again, call);
  }
}

void add_importing(Library& library) {
  std::vector<OptionHelp> options = {{'t', "The first line names the fields."},
                                     {'c', "Commas part the fields, and quotes are read as in CSV."},
                                     {'s', "Each line is one text."},
                                     {'i', "A single column gives its values, not records."},
                                     {'q', "Take the quotes off items."},
                                     {'o', "Two quotes inside quotes stand for one."},
                                     {'a', "Single quotes quote too."},
                                     {'p', "A separator inside brackets or quotes is part of its item."},
                                     {'k', "Keep blanks around items."},
                                     {'f', "Every item is text."},
                                     {'l', "A backslash joins the next line."},
                                     {'e', "A field that the file lacks is null."},
                                     {'n', "Drop rows with the wrong number of items."},
                                     {'d', "Drop rows with an item of the wrong type."},
                                     {'v', "Such rows are an error."},
                                     {'r', "A hint; text is always decoded before it is cut."},
                                     {'w', "Each row is a sequence."}};
  library.add(special({.receiver = "s",
                       .name = "import",
                       .params = "F:type:fmt,...;sep",
                       .options = options,
                       .doc = "A table of the lines of the text.",
                       .example = {R"(="a,b\n1,2".import@tc())", R"([{"a":1,"b":2}])"},
                       .effects = kWrites},
                      import_string));
  options.insert(options.end(), {{'b', "It is a bin file."}, kMulticursor});
  library.add(consuming(
      {.receiver = "f",
       .name = "import",
       .params = "F:type:fmt,...;k:n,sep",
       .options = options,
       .doc = "A table of the file's rows, or of part k of n, with all its fields or those listed.",
       .example = {"=file(\"a.csv\")\n>A1.export@tc([{a:1,b:2}])\n=A1.import@tc(b)", R"([{"b":2}])"}},
      [](const Call& call, Frame& frame, const Value& receiver) {
        return fetch_guessed_table(*file_cursor(call, frame, receiver), call);
      }));
  options.push_back({'x', "Delete the file when the cursor ends."});
  library.add(consuming(
      {.receiver = "f",
       .name = "cursor",
       .params = "F:type:fmt,...;k:n,sep",
       .options = std::move(options),
       .doc = "A cursor over what import would give.",
       .example = {"=file(\"a.csv\")\n>A1.export@tc([{a:1},{a:2}])\n=A1.cursor@tc().total(sum(a))", "3"}},
      [](const Call& call, Frame& frame, const Value& receiver) {
        return Value(file_cursor(call, frame, receiver));
      }));
}

}  // namespace spl
