// Browsing the folder, and previews of its files.
#include "base/redaction.h"
#include "base/workers.h"
#include "storage/inspection.h"
#include "studio/page_script.h"
#include "studio/runner.h"
#include "studio/workbench.h"
#include "syntax/literal.h"

namespace spl::studio {
namespace {

constexpr size_t kMostShown = 64 << 10;  // In bytes, of text.

Json describe_folder(Workbench& workbench, const Json& /*request*/) {
  return Json::object({{"folder", workbench.folder.root().string()}});
}

Json list_files(Workbench& workbench, const Json& request) {
  Json entries = Json::list();
  for (const auto& [name, is_folder, bytes] : workbench.folder.list(request["path"].text()))
    entries.push_back(Json::object({{"name", name}, {"isFolder", is_folder}, {"bytes", bytes}}));
  return entries;
}

Json file_version(Workbench& workbench, const Json& request) {
  return Folder::version_of(workbench.folder.read(request["path"].text()));
}

// A configuration may have any name, so this goes by what the file says.
bool may_hold_passwords(const std::filesystem::path& path, std::string_view text) {
  const bool is_configuration = text.find("[sources") != text.npos || text.find("<DB") != text.npos ||
                                extension_of(path) == ".toml" || extension_of(path) == ".xml";
  return path.filename() == "spl.toml" || path.filename() == "raqsoftConfig.xml" ||
         path.filename().native().starts_with('.') || (is_configuration && mentions_password(text));
}

Json preview_text(Workbench& workbench, const Json& request) {
  const std::string& name = request["path"].text();
  const std::filesystem::path path = workbench.folder.locate(name);
  const std::string text = read_file(workbench.folder, name);
  const std::string shown = redacted(text.substr(0, 2 * kMostShown)).substr(0, kMostShown);
  const char* kind = text.starts_with("SQLite format 3") ? "sqlite"
                     : shown.find('\0') != shown.npos    ? "binary"
                     : may_hold_passwords(path, text)    ? "secret"
                                                         : "text";
  return Json::object({{"kind", kind},
                       {"text", kind == std::string_view("text") ? shown : ""},
                       {"isCut", text.size() > kMostShown},
                       {"bytes", std::filesystem::file_size(path)}});
}

Json table_layout(const TableReport& table) {
  Json columns = Json::list();
  for (const ColumnReport& column : table.columns) {
    if (column.name.starts_with('\x01')) continue;  // Only the engine sees it.
    std::vector<std::string> codecs;
    for (const auto& [codec, chunks] : column.codecs) codecs.push_back(codec);
    columns.push_back(Json::object(
        {{"name", column.name}, {"isKey", column.is_key}, {"bytes", column.bytes}, {"codecs", codecs}}));
  }
  return Json::object(
      {{"name", table.name}, {"rows", table.stored_rows + table.growth}, {"columns", columns}});
}

Json stored_layout(Workbench& workbench, const Json& request) {
  Workers workers(1);
  Services services{local_file_system(), workers};
  const FileReport report = inspect_file(services, workbench.folder.locate(request["path"].text()), false);
  Json tables = Json::list();
  for (const TableReport& table : report.tables) tables.push_back(table_layout(table));
  return Json::object({{"bytes", report.bytes}, {"tables", tables}, {"damage", report.damage}});
}

// Puts a cursor over the file, or over a table that is attached to it, in the tab's first cell.
Json open_table(Workbench& workbench, const Json& request) {
  const std::string& name = request["path"].text();
  const std::string path = workbench.folder.locate(name);
  // T would take any other name for a folder or a glob, which could lead outside.
  if (!std::filesystem::is_regular_file(path)) fail("there is no file {}", name);
  if (may_hold_passwords(path, *workbench.folder.read(name, kMostShown))) fail("{} may hold passwords", name);
  const std::string& attached = request["attached"].text();
  const std::shared_ptr<Runner> runner = workbench.runner(request);
  const std::string text = attached.empty()
                               ? fmt::format("=T@c({})", syntax::literal(path))
                               : fmt::format("=file({}).open().attach({}).cursor()", syntax::literal(path),
                                             syntax::literal(attached, '\''));
  runner->start({.program = {.name = name, .text = text}, .options = workbench.session_options(name)});
  return runner->status();
}

}  // namespace

Calls file_calls() {
  return {{"folder", describe_folder}, {"file/list", list_files},      {"file/version", file_version},
          {"file/text", preview_text}, {"file/layout", stored_layout}, {"file/table", open_table}};
}

}  // namespace spl::studio
