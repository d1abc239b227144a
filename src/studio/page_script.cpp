#include "studio/page_script.h"

#include "base/cancel.h"
#include "base/redaction.h"
#include "syntax/characters.h"

namespace spl::studio {
namespace {

// The page shows no file, so "line 3 has text after else" would only mislead.
std::string without_line(const Error& error) {
  const size_t end = error.cause.find_first_not_of("0123456789", 5);
  const bool has_line = error.cause.starts_with("line ") && end > 5 && end != std::string::npos;
  return has_line && !error.cell.empty() ? "this cell" + error.cause.substr(end) : error.cause;
}

}  // namespace

Json to_json(const syntax::ScriptFile& file) {
  Json parameters = Json::list();
  for (const auto& [name, value] : file.parameters)
    parameters.push_back(Json::object({{"name", name}, {"value", value}}));
  Json cells = Json::list();
  for (syntax::ScriptFile::Row row : file.rows) {
    row.cells.resize(file.columns);
    cells.push_back(row.cells);
  }
  return Json::object({{"parameters", parameters}, {"cells", cells}});
}

syntax::ScriptFile script_in(const Json& script) {
  syntax::ScriptFile file;
  for (const Json& parameter : script["parameters"].items()) {
    const std::string& name = parameter["name"].text();
    if (syntax::after_name(name) < name.size() || syntax::all_digits(name))
      throw Error(fmt::format("\"{}\" cannot name a parameter", name), "Use letters, digits and _.");
    if (std::ranges::count(file.parameters, name, &ScriptParameter::name) > 0)
      throw Error(fmt::format("two parameters are named {}", name), "Rename one of them.");
    file.parameters.push_back({name, parameter["value"].text()});
  }
  for (const Json& row : script["cells"].items()) {
    file.rows.push_back({.cells = row.texts()});
    file.columns = std::max(file.columns, row.items().size());
  }
  return file;
}

Json to_json(const Error& error, std::string_view script_name) {
  const std::optional<CellAddress> cell = CellAddress::parse(error.cell);
  const bool is_own = error.script.empty() || error.script == script_name;
  Json json = Json::object({{"cause", redacted(is_own ? without_line(error) : error.report())},
                            {"remedy", redacted(is_own ? error.remedy : "")}});
  if (!is_own || !cell) return json;
  json.add("at", Json::object({{"row", cell->row}, {"column", cell->column}}));
  json.add("code", redacted(error.cell_text));
  if (error.span) json.add("span", Json::list({error.span->begin, error.span->end}));
  return json;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const Cancelled&) {
    return Error("stopped");
  } catch (const std::bad_alloc&) {
    return Error("the system has no more memory", "Set a lower --memory-limit, so that work spills.");
  } catch (const std::exception& error) {
    return Error(error.what());
  }
}

}  // namespace spl::studio
