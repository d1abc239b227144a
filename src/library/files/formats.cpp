#include "library/files/formats.h"

#include <filesystem>

#include "connectors/esproc/esproc_btx.h"
#include "connectors/esproc/etl_files.h"
#include "connectors/json/json.h"
#include "connectors/text/text_source.h"
#include "data/text_scanner.h"
#include "data/value_text.h"
#include "exec/projection.h"
#include "library/excel/sheet_tables.h"
#include "library/files/copies.h"
#include "library/files/exporting.h"
#include "library/files/file_set.h"
#include "library/files/importing.h"
#include "library/language/defaults.h"
#include "library/rows/delayed.h"
#include "library/storage/table_cursor.h"

namespace spl {
namespace {

struct Target {
  Workspace& workspace;
  const FileHandle& file;
  const FormatOptions& options;
  Compression compression;
};

template <char kSeparator>
std::string separator_of(const FormatOptions& options) {
  return options.detail.empty() ? std::string(1, kSeparator) : options.detail;
}

template <char kSeparator>
std::shared_ptr<Feed> open_text(const Target& target, const RowsTest& /*test*/) {
  const TextReadOptions reading{.separator = separator_of<kSeparator>(target.options),
                                .charset = target.file.charset,
                                .header = target.options.has_header,
                                .infer_from_all_rows = target.options.infers_from_all_rows,
                                .guesses = target.options.guesses,
                                .adapts = true,
                                .finds_separator = target.options.detail.empty()};
  return source_feed([&services = target.workspace.services, path = target.file.path, reading](Part part) {
    TextReadOptions own = reading;
    own.part = part.index + 1;
    own.parts = part.count;
    return open_text_source(services, path, std::move(own));
  });
}

template <char kSeparator>
Consumer write_text(const Target& target, const Shape& input) {
  return text_file_consumer(target.workspace, target.file, input,
                            {.separator = separator_of<kSeparator>(target.options),
                             .header = target.options.has_header,
                             .csv = true,
                             .append = target.options.appends,
                             .compression = target.compression});
}

std::shared_ptr<Feed> open_stored(const Target& target, const RowsTest& /*test*/) {
  Workspace& workspace = target.workspace;
  const std::string& path = target.file.path;
  std::shared_ptr<TableFile> table = workspace.state<NewTables>().find(path);
  if (!table && is_esproc_btx(workspace.services, path)) return esproc_btx_feed(workspace.services, path);
  if (!table) table = TableFile::open(workspace.services, path);
  const auto fields = std::make_shared<StoredFields>(table->snapshot(), std::vector<std::string>());
  return scan_feed(workspace, {fields, fields->defaults});
}

template <FileKind kKind>
Consumer write_stored(const Target& target, const Shape& input) {
  return bin_file_consumer(target.workspace, target.file, input, target.options.appends, std::nullopt, kKind);
}

void require_new(const Target& target) {
  if (target.options.appends && target.workspace.services.files.exists(target.file.path))
    fail("rows cannot be added to {}", target.file.path);
}

template <bool kLines>
std::shared_ptr<Feed> open_json(const Target& target, const RowsTest& /*test*/) {
  return source_feed([&services = target.workspace.services, path = target.file.path,
                      charset = target.file.charset, all = target.options.infers_from_all_rows](Part part) {
    return open_json_source(services, path, {charset, kLines, all, part.index, part.count});
  });
}

template <bool kLines>
Consumer write_json(const Target& target, const Shape& input) {
  constexpr size_t kRows = 8192;
  require_new(target);
  return exporter(input, kRows, false,
                  [&services = target.workspace.services, path = target.file.path,
                   compression = target.compression](Ref<Schema> fields, bool /*is_known*/) {
                    return open_json_sink(services, path, std::move(fields), kLines, compression);
                  });
}

std::shared_ptr<Feed> open_parquet(const Target& target, const RowsTest& test) {
  return source_feed([&services = target.workspace.services, path = target.file.path, test](Part part) {
    return open_parquet_source(services, path, {part.index, part.count, test});
  });
}

Consumer write_parquet(const Target& target, const Shape& input) {
  require_new(target);
  Services& services = target.workspace.services;
  return exporter(input, kParquetGroupRows, false,
                  [&services, path = target.file.path](Ref<Schema> fields, bool /*is_known*/) {
                    return open_parquet_sink(
                        services, path, fields ? std::move(fields) : make<Schema>(std::vector{Symbol("_1")}));
                  });
}

// By its name if a sheet has that, or else by its number.
Value sheet_named(const Workbook& book, const std::string& detail) {
  if (detail.empty()) return {};
  const std::optional<Value> number = book.find(detail) ? std::nullopt : parse_number(detail);
  return number && number->is(Type::Int) && std::cmp_less_equal(number->as_integer(), book.size() + 1)
             ? *number
             : Value(detail);
}

// The first sheet may be only a cover, or a part of the rows.
void warn_of_other_sheets(Workbook& book) {
  for (size_t sheet = 1; sheet < book.size(); ++sheet) {
    if (!book.has_cells(sheet) || !book.has_values(sheet)) continue;
    return book.services().warn(
        fmt::format("{} is read, but sheet {} has values too. To choose, name one, as in T(file;sheet).",
                    book.place(0), book.name(sheet)));
  }
}

std::shared_ptr<Feed> open_workbook(const Target& target, const RowsTest& /*test*/) {
  const std::shared_ptr<Workbook> book = Workbook::open(target.workspace.services, target.file.path);
  if (target.options.detail.empty()) warn_of_other_sheets(*book);
  return sheet_feed(*book, require_sheet(*book, sheet_named(*book, target.options.detail)),
                    {.has_header = target.options.has_header,
                     .adapts = true,
                     .streams = !target.options.infers_from_all_rows});
}

Consumer write_workbook(const Target& target, const Shape& input) {
  Services& services = target.workspace.services;
  const std::string& path = target.file.path;
  const bool appends = target.options.appends && services.files.exists(path);
  const std::shared_ptr<Workbook> book =
      appends ? Workbook::open(services, path) : Workbook::create(services, path);
  return sheet_consumer(book, sheet_to_write(*book, sheet_named(*book, target.options.detail)), input,
                        {.has_header = target.options.has_header, .appends = appends}, path);
}

struct Format {
  std::string_view extension;
  std::shared_ptr<Feed> (*open)(const Target&, const RowsTest&);
  Consumer (*write)(const Target&, const Shape&);
  bool is_text = false;  // So that it may be compressed.
};

constexpr auto kFormats = std::to_array<Format>({
    {".csv", open_text<','>, write_text<','>, true},
    {".txt", open_text<'\t'>, write_text<'\t'>, true},
    {".tsv", open_text<'\t'>, write_text<'\t'>, true},
    {".json", open_json<false>, write_json<false>, true},
    {".jsonl", open_json<true>, write_json<true>, true},
    {".ndjson", open_json<true>, write_json<true>, true},
    {".xlsx", open_workbook, write_workbook},
    {".parquet", open_parquet, write_parquet},
    {".btx", open_stored, write_stored<FileKind::Btx>},
    {".ctx", open_stored, write_stored<FileKind::Ctx>},
});

Compression compression_named(const std::filesystem::path& path) {
  if (equal_ignoring_case(path.extension().native(), ".gz")) return Compression::Gzip;
  return equal_ignoring_case(path.extension().native(), ".zst") ? Compression::Zstd : Compression::None;
}

const Format* find_format(const std::filesystem::path& path) {
  const bool is_compressed = compression_named(path) != Compression::None;
  const std::string extension = (is_compressed ? path.stem() : path).extension();
  const auto* format = std::ranges::find_if(kFormats, [&](const Format& one) {
    return equal_ignoring_case(one.extension, extension) && (one.is_text || !is_compressed);
  });
  return format != kFormats.end() ? format : nullptr;
}

const Format& format_of(const std::string& path) {
  if (const Format* format = find_format(path)) return *format;
  const std::string extension = std::filesystem::path(path).extension();
  require_not_xls(path);
  require_not_esproc_etl(path);
  std::vector<std::string> known;
  for (const Format& format : kFormats) known.emplace_back(format.extension);
  throw Error(fmt::format("the format of {} cannot be told from its extension", path),
              suggest_name(extension, known, "extensions") + " Text may end in .gz or .zst too.");
}

Value by_extension(const Call& call, Frame& frame, const Value& /*receiver*/) {
  Workspace& workspace = frame.workspace();
  const Value name = value_of(call.argument(0), frame);
  const Value file =
      name.as_object<FileHandle>() != nullptr ? name : Value(named_file(workspace, require_text(name)));
  const Value detail = value_of(call.slot(1, 0), frame);
  const auto is_name = [](const Call::Item& item) {
    return item.size() == 1 && item[0] != nullptr && item[0]->name();
  };
  const FormatOptions options{.detail = to_text(detail),
                              .has_header = !call.has('b'),
                              .infers_from_all_rows = !call.has('c') || call.has('e'),
                              // An expression must not see a value of the wrong type, or a row twice.
                              .guesses = !call.has('c') && !names_file_set(require_file(file).path) &&
                                         std::ranges::all_of(call.section(0).subspan(1), is_name)};
  // In the older form, T(name,A), a cell or variable that holds rows stands where a field would.
  const Value* held =
      call.count() == 2 && call.argument(1) != nullptr ? call.argument(1)->storage(frame) : nullptr;
  const bool is_older_form =
      held != nullptr && (held->is(Type::Sequence) || held->as_object<Cursor>() != nullptr);
  const Node* rows = is_older_form ? call.argument(1) : call.slot(0, 0, 1);
  const Ref<Cursor> cursor = rows != nullptr ? cursor_of(workspace, rows->eval(frame))
                                             : open_by_extension(workspace, require_file(file), options);
  const auto choose_fields = [&](Cursor& all) {
    if (const auto fields = call.section(0).subspan(is_older_form ? 2 : 1); !fields.empty())
      all.attach(projection_step(make<Context>(frame, call), all.shape(), FieldList(fields)));
  };
  choose_fields(*cursor);
  if (rows != nullptr)
    return cursor->consume(writer_by_extension(workspace, require_file(file), cursor->shape(), options),
                           call);
  return call.has('c') ? Value(cursor) : fetch_guessed_table(*cursor, call, choose_fields);
}

}  // namespace

Ref<FileHandle> named_file(Workspace& workspace, std::string_view name) {
  return make<FileHandle>(workspace.path_of(name), workspace.state<Defaults>().charset);
}

Ref<Cursor> open_by_extension(Workspace& workspace, const FileHandle& file, const FormatOptions& options) {
  const OpenFile open = [&workspace, charset = file.charset, options](const std::string& path,
                                                                      const RowsTest& test) {
    return format_of(path).open({workspace, *make<FileHandle>(path, charset), options}, test);
  };
  const bool is_set = names_file_set(file.path);
  if (!is_set && format_of(file.path).open != open_parquet)
    return make<Cursor>(workspace, open(file.path, nullptr));
  const auto is_known = [](const std::string& name) { return find_format(name) != nullptr; };
  return make<Cursor>(
      workspace, file_set_feed(workspace, file.path,
                               is_set ? files_in_set(file.path, is_known) : std::vector{file.path}, open));
}

std::shared_ptr<Feed> esproc_btx_feed(Services& services, const std::string& path) {
  return source_feed(
      [&services, path](Part part) { return open_esproc_btx(services, path, part.index, part.count); });
}

Consumer writer_by_extension(Workspace& workspace, const FileHandle& file, const Shape& input,
                             const FormatOptions& options) {
  workspace.state<FileCopies>().require_original(file.path);
  return format_of(file.path).write({workspace, file, options, compression_named(file.path)}, input);
}

void add_formats(Library& library) {
  library.add(consuming(
      {.name = "T",
       .params = "name:A,F,...;sep | name:A,F,...;sheet",
       .required = 1,
       .options = {{'b', "A text file or sheet has no header."},
                   {'c', "Give a cursor."},
                   {'e', "With @c, take types from every row, and not from the first megabyte."}},
       .doc =
           "A table of the rows of a file, folder or glob, or of their fields F, read as the "
           "extension says: csv, tsv, txt, json or jsonl, perhaps with gz or zst; xlsx, parquet, btx or ctx. "
           "With A, a sequence or cursor, it writes the file.",
       .example = {">T(\"a.csv\":[{a:1,b:2}])\n=T(\"a.csv\",b)", R"([{"b":2}])"}},
      by_extension));
}

}  // namespace spl
