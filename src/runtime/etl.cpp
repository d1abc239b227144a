#include "runtime/etl.h"

#include <fmt/format.h>

#include <filesystem>

#include "connectors/database/catalog.h"
#include "data/sequence.h"
#include "expr/field_list.h"
#include "syntax/literal.h"
#include "syntax/script_layout.h"

namespace spl {
namespace {

using database::TableDescription;
using syntax::literal;

// A1 is the connection, A2 the folder and A3 the report.
class ScriptWriter {
 public:
  // Adds a row, and gives the name of its last cell.
  std::string add(std::initializer_list<std::string> cells) {
    text += std::to_string(++rows_);
    for (const std::string& cell : cells) text += "\t" + syntax::escape_cell(cell);
    text += "\n";
    return fmt::format("{}{}", syntax::column_name(cells.size() - 1), rows_);
  }

  std::string text = fmt::format("#{}=false\n#\tA\tB\n", kEtlReloads);

 private:
  size_t rows_ = 0;
};

class TableCopy {
 public:
  TableCopy(database::Connection& connection, const EtlTable& table)
      : table_(table), stored_(describe_table(connection, table.from)) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& given) {
      const std::string& name = stored_.column(given).name;
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    };
    std::ranges::for_each(table.keys, add);
    const size_t key_count = names.size();
    std::ranges::for_each(table.columns, add);
    for (size_t i = 0; table.columns.empty() && i < stored_.columns.size(); ++i) add(stored_.columns[i].name);
    if (!table.watermark.empty()) add(table.watermark);
    std::vector<std::string> quoted;
    for (size_t i = 0; i < names.size(); ++i) {
      quoted.push_back(connection.quoted(names[i]));
      columns_.push_back((i < key_count ? "#" : "") + literal(names[i], '\''));
      if (i < key_count) keys_.push_back(literal(names[i], '\''));
    }
    query_ = fmt::format("select {} from {}", fmt::join(quoted, ", "), stored_.quoted_name);
    if (!table.where.empty()) query_ += fmt::format(" where ({})", table.where);
    if (table.watermark.empty()) return;
    // A row with no watermark would otherwise never be seen.
    recent_query_ =
        fmt::format("{0} {1} ({2} >= ? or {2} is null)", query_, table.where.empty() ? "where" : "and",
                    connection.quoted(stored_.column(table.watermark).name));
  }

  void write(ScriptWriter& script) const {
    script.add({"/" + table_.name});
    const std::string file =
        script.add({fmt::format("=file(A2+{})", literal(table_.name + (table_.is_btx ? ".btx" : ".ctx")))});
    if (!table_.watermark.empty()) return write_incremental(script, file);
    const std::string rows = script.add({"=" + sorted_rows()});
    script.add({table_.is_btx ? fmt::format(">{}.export@b({})", file, rows)
                              : fmt::format(">{}.close()", created(file, rows))});
    script.add(
        {report("all", fmt::format("{}.{}.skip()", file, table_.is_btx ? "cursor@b()" : "open().cursor()"))});
  }

 private:
  [[nodiscard]] std::string option() const { return table_.has_doubles_for_decimals ? "@d" : ""; }

  // Sorted here, since the database's order of texts is not ours.
  [[nodiscard]] std::string sorted_rows() const {
    const std::string rows = fmt::format("A1.cursor{}({})", option(), literal(query_));
    return keys_.empty() ? rows : fmt::format("{}.sortx({})", rows, fmt::join(keys_, ","));
  }
  [[nodiscard]] std::string created(const std::string& file, const std::string& rows) const {
    return fmt::format("{}.create@y({}).append({})", file, fmt::join(columns_, ","), rows);
  }
  [[nodiscard]] std::string report(std::string_view which, const std::string& count) const {
    return fmt::format(">A3.insert(0,{},\"{}\",{})", literal(table_.name), which, count);
  }

  void write_incremental(ScriptWriter& script, const std::string& file) const {
    const database::ResultField& column = stored_.column(table_.watermark);
    const bool is_time = is_dated(column.type);
    if (!is_time && !is_number(column.type) && column.type != Type::Null)
      fail("the watermark {} of {} is {}, and must be a number, date or datetime", column.name, stored_.name,
           describe(column.type));
    const std::string field = literal(column.name, '\'');
    const std::string layout = R"("yyyy-MM-dd HH:mm:ss.SSS")";
    // The file's watermark counts only if the same job wrote it.
    const std::string job =
        script.add({"=" + literal(fmt::format("{}{}; {}", option(), recent_query_, fmt::join(keys_, ",")))});
    const std::string old =
        script.add({fmt::format("=if(!{} && {}.exists(),{}.open())", kEtlReloads, file, file)});
    const std::string text = fmt::format("{}.property(\"watermark\")", old);
    const std::string mark = script.add({fmt::format(
        "=if({}.property(\"job\")=={},{})", old, job,
        is_time ? fmt::format("datetime({},{})", text, layout) : fmt::format("number({})", text))});
    // One row that is dated in the future must not hide the changes before then.
    const std::string start = is_time ? script.add({"=now()"}) : "";
    const auto properties = [&](const std::string& latest) {
      return is_time ? fmt::format(R"("watermark":if({0},string(min({0},{1}),{2})))", latest, start, layout)
                     : fmt::format(R"("watermark":{})", latest);
    };
    const std::string since =
        !is_time ? fmt::format("{}-{}", mark, table_.overlap)
                 : fmt::format("{}(elapse@s({},-{:.0f}))", column.type == Type::Date ? "date" : "", mark,
                               std::ceil(table_.overlap));
    script.add({fmt::format("if {}!=null", mark)});
    const std::string rows =
        script.add({"", fmt::format("=A1.query{}({},{})", option(), literal(recent_query_), since)});
    const std::string latest = script.add({"", fmt::format("=max({},{}.max({}))", mark, rows, field)});
    script.add({"", fmt::format(">{}.update({};{})", old, rows, properties(latest))});
    script.add({"", report("recent", rows + ".len()")});
    script.add({"else"});
    const std::string table = script.add({"", "=" + created(file, sorted_rows())});
    const std::string highest = script.add({"", fmt::format("={}.cursor().total(max({}))", table, field)});
    script.add({"", fmt::format(">{}.update(;\"job\":{},{}).close()", table, job, properties(highest))});
    script.add({"", report("all", table + ".cursor().skip()")});
  }

  const EtlTable& table_;
  TableDescription stored_;
  std::vector<std::string> columns_;  // As `create` takes them, with the keys first.
  std::vector<std::string> keys_;
  std::string query_;
  std::string recent_query_;
};

}  // namespace

EtlJob whole_tables_job(database::Connection& connection, const std::string& source,
                        std::vector<std::string> tables) {
  if (tables.empty())
    std::ranges::transform(connection.tables(), std::back_inserter(tables), database::spelled);
  EtlJob job{source, "."};
  for (const std::string& name : tables) {
    const TableDescription stored = describe_table(connection, name);
    EtlTable table{.name = stored.name, .from = stored.name, .keys = stored.key};
    std::ranges::replace_if(table.name, [](char c) { return c == '/' || c == '\\'; }, '_');
    for (const database::ResultField& column : stored.columns) table.columns.push_back(column.name);
    job.tables.push_back(std::move(table));
  }
  return job;
}

Value list_of_tables(const EtlJob& job) {
  std::vector<Column> columns(3);
  for (const EtlTable& table : job.tables) {
    columns[0].push_back(Value(table.from));
    columns[1].push_back(Value(fmt::format("{}", fmt::join(table.keys, ", "))));
    columns[2].push_back(Value(fmt::format("{}", fmt::join(table.columns, ", "))));
  }
  const std::vector names = {Symbol("table"), Symbol("key"), Symbol("columns")};
  return table_of(store_of(make<Schema>(names), std::move(columns), job.tables.size()));
}

std::string etl_script(database::Connection& connection, const EtlJob& job, const std::string& job_folder) {
  std::string folder = job.folder;
  std::ranges::replace(folder, '\\', '/');
  ScriptWriter script;
  script.add({fmt::format("=connect({})", literal(job.source))});
  script.add(
      {"=" +
       literal((std::filesystem::current_path() / job_folder / folder / "").lexically_normal().string())});
  script.add({"=create(table,copied,rows)"});
  script.add({">directory@m(A2)"});
  for (const EtlTable& table : job.tables) TableCopy(connection, table).write(script);
  script.add({">A1.close()"});
  script.add({"return A3"});
  return script.text;
}

}  // namespace spl
