// The ETL page: data sources and their tables, and the job file that `spl etl` runs.
#include "base/redaction.h"
#include "connectors/database/catalog.h"
#include "runtime/etl.h"
#include "runtime/settings_file.h"
#include "studio/page_script.h"
#include "studio/runner.h"
#include "studio/value_view.h"
#include "studio/workbench.h"

namespace spl::studio {
namespace {

Json to_json(const EtlJob& job) {
  Json tables = Json::list();
  for (const EtlTable& table : job.tables) {
    tables.push_back(Json::object({{"name", table.name},
                                   {"from", table.from},
                                   {"columns", table.columns},
                                   {"where", table.where},
                                   {"format", table.is_btx ? "btx" : "ctx"},
                                   {"keys", table.keys},
                                   {"watermark", table.watermark},
                                   {"overlap", table.overlap},
                                   {"decimals", table.has_doubles_for_decimals ? "double" : "exact"}}));
  }
  return Json::object({{"source", redacted(job.source)}, {"folder", job.folder}, {"tables", tables}});
}

// It goes through its text, so that it is checked as `spl etl` checks it.
EtlJob job_in(const Json& request) {
  const Json& given = request["job"];
  EtlJob job{given["source"].text(), given["folder"].text()};
  for (const Json& table : given["tables"].items()) {
    if (std::ranges::count(job.tables, table["name"].text(), &EtlTable::name) > 0)
      throw Error(fmt::format("two files are named {}", table["name"].text()), "Rename one of them.");
    job.tables.push_back({.name = table["name"].text(),
                          .from = table["from"].text(),
                          .columns = table["columns"].texts(),
                          .where = table["where"].text(),
                          .is_btx = table["format"].text() == "btx",
                          .keys = table["keys"].texts(),
                          .watermark = table["watermark"].text(),
                          .overlap = table["overlap"].number(),
                          .has_doubles_for_decimals = table["decimals"].text() == "double"});
  }
  return EtlJob::parse(job.text(), request["path"].text());
}

Json list_sources(Workbench& workbench, const Json& request) {
  const Configuration configuration = workbench.session_options(request["path"].text()).configuration;
  Json sources = Json::list();
  for (const database::DataSource& source : configuration.sources) {
    const std::string_view url = std::string_view(source.url).substr(source.url.starts_with("jdbc:") ? 5 : 0);
    sources.push_back(Json::object({{"name", source.name}, {"kind", url.substr(0, url.find(':'))}}));
  }
  return sources;
}

// It takes no password, but the name of a variable that holds one.
Json add_source(Workbench& workbench, const Json& request) {
  const std::string name = "spl.toml";
  const std::string in_use = workbench.session_options(request["path"].text()).configuration.path;
  if (std::error_code missing;
      !in_use.empty() && !std::filesystem::equivalent(in_use, workbench.folder.locate(name), missing))
    throw Error(fmt::format("the data sources come from {}", in_use), "Add the new one to that file.");
  if (request["name"].text().empty() || request["url"].text().empty())
    fail("a data source needs a name and a URL");
  static_cast<void>(database::address_of({.url = request["url"].text()}));
  const std::optional<std::string> old = workbench.folder.read(name);
  for (const Settings& source : Settings::parse(old.value_or(""), name).tables("sources")) {
    if (source.name() == request["name"].text())
      fail("there is a data source named {} already", source.name());
  }
  std::string text =
      fmt::format("{}[sources.{}]\n", old ? *old + "\n" : "", toml_key(request["name"].text()));
  for (const char* key : {"url", "user", "password_env"}) {
    if (!request[key].text().empty()) text += fmt::format("{} = {}\n", key, toml_string(request[key].text()));
  }
  static_cast<void>(Settings::parse(text, name));
  if (!workbench.folder.replace(name, Folder::version_of(old), text)) fail("{} changed just now", name);
  return {};
}

Json list_tables(Workbench& workbench, const Json& request) {
  Session session(workbench.session_options(request["path"].text()));
  Json names = Json::list();
  for (const database::TableName& table : session.connect(request["source"].text())->tables())
    names.push_back(database::spelled(table));
  return names;
}

Json describe_table(Workbench& workbench, const Json& request) {
  Session session(workbench.session_options(request["path"].text()));
  const database::TableDescription table =
      database::describe_table(*session.connect(request["source"].text()), request["table"].text());
  Json columns = Json::list();
  for (const database::ResultField& column : table.columns) {
    const std::string_view type = column.type == Type::Object ? "blob"
                                  : column.type == Type::Null ? "any"
                                                              : type_word(column.type);
    columns.push_back(Json::object({{"name", column.name}, {"type", type}}));
  }
  return Json::object({{"columns", columns}, {"key", table.key}});
}

Json open_job(Workbench& workbench, const Json& request) {
  const std::string& name = request["path"].text();
  const std::string text = read_file(workbench.folder, name);
  return Json::object({{"job", to_json(EtlJob::parse(text, name))}, {"version", Folder::version_of(text)}});
}

Json save_job(Workbench& workbench, const Json& request) {
  const std::filesystem::path path = workbench.folder.locate(request["path"].text());
  if (extension_of(path) != ".toml" || path.filename() == "spl.toml")
    throw Error("a job is saved as a .toml file, other than spl.toml", "Give a name such as nightly.toml.");
  return save_file(workbench.folder, request,
                   [&](std::string_view old) { return rewritten_job(old, job_in(request)); });
}

std::string script_of(Workbench& workbench, const std::string& name, const EtlJob& job) {
  Session session(workbench.session_options(name));
  return etl_script(*session.connect(job.source), job, std::filesystem::path(name).parent_path());
}

Json show_script(Workbench& workbench, const Json& request) {
  return studio::to_json(
      syntax::read_script_file(script_of(workbench, request["path"].text(), job_in(request))));
}

// It runs the file, as `spl etl run` does, and only if that is what the page shows.
Json run_job(Workbench& workbench, const Json& request) {
  const std::string& name = request["path"].text();
  const std::string text = read_file(workbench.folder, name);
  if (Folder::version_of(text) != request["version"].text())
    throw Error(fmt::format("{} has changed on disk", name), "Load or overwrite it first.");
  const std::shared_ptr<Runner> runner = workbench.runner(request);
  runner->start({.program = {.name = name,
                             .text = script_of(workbench, name, EtlJob::parse(text, name)),
                             .arguments = {{kEtlReloads, request["reloads"].flag() ? "true" : "false"}}},
                 .options = workbench.session_options(name)});
  return runner->status();
}

}  // namespace

Calls etl_calls() {
  return {{"etl/sources", list_sources}, {"etl/add-source", add_source},
          {"etl/tables", list_tables},   {"etl/table", describe_table},
          {"etl/open", open_job},        {"etl/save", save_job},
          {"etl/script", show_script},   {"etl/run", run_job}};
}

}  // namespace spl::studio
