#include "runtime/etl_job.h"

#include <algorithm>

#include "base/error.h"
#include "runtime/settings_file.h"

namespace spl {
namespace {

using Texts = std::vector<std::string>;

bool is_second_choice(const Settings& settings, std::string_view key, const Texts& choices) {
  const std::string word = settings.text(key).value_or(choices[0]);
  if (word != choices[0] && word != choices[1])
    settings.fail_here(fmt::format("{} cannot be {}", key, word), suggest_name(word, choices, "choices"));
  return word == choices[1];
}

EtlTable table_in(const Settings& settings) {
  settings.allow_only({"from", "columns", "where", "format", "keys", "watermark", "overlap", "decimals"});
  EtlTable table{.name = settings.name(),
                 .from = settings.text("from").value_or(settings.name()),
                 .columns = settings.texts("columns").value_or(Texts()),
                 .where = settings.text("where").value_or(""),
                 .is_btx = is_second_choice(settings, "format", {"ctx", "btx"}),
                 .keys = settings.texts("keys").value_or(Texts()),
                 .watermark = settings.text("watermark").value_or(""),
                 .overlap = settings.number("overlap").value_or(0),
                 .has_doubles_for_decimals = is_second_choice(settings, "decimals", {"exact", "double"})};
  if (table.name.empty() || table.name.find_first_of("/\\") != std::string::npos)
    settings.fail_here("this cannot name a file", "Choose another name, and give the table's own as from.");
  if (table.watermark.empty() == settings.number("overlap").has_value()) {
    settings.fail_here(
        "watermark and overlap go together",
        "Make overlap longer than any transaction of the source: in seconds, or in the units of a number.");
  }
  if (!table.watermark.empty() && (table.is_btx || table.keys.empty()))
    settings.fail_here("a watermark needs keys and the format ctx, so that rows can be replaced");
  return table;
}

std::string list_of(const Texts& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + toml_string(text);
  return "[" + list + "]";
}

std::string text_of(const EtlTable& table) {
  std::string text = fmt::format("\n[tables.{}]\n", toml_key(table.name));
  const auto add = [&](bool is_set, std::string_view key, const std::string& value) {
    if (is_set) text += fmt::format("{} = {}\n", key, value);
  };
  add(table.from != table.name, "from", toml_string(table.from));
  add(!table.columns.empty(), "columns", list_of(table.columns));
  add(!table.where.empty(), "where", toml_string(table.where));
  add(true, "format", toml_string(table.is_btx ? "btx" : "ctx"));
  add(!table.keys.empty(), "keys", list_of(table.keys));
  add(!table.watermark.empty(), "watermark", toml_string(table.watermark));
  add(!table.watermark.empty(), "overlap", fmt::format("{}", table.overlap));
  add(table.has_doubles_for_decimals, "decimals", toml_string("double"));
  return text;
}

}  // namespace

EtlJob EtlJob::parse(std::string_view text, const std::string& path) {
  const Settings file = Settings::parse(text, path);
  file.allow_only({"source", "folder", "tables"});
  EtlJob job{file.text("source").value_or(""), file.text("folder").value_or("")};
  for (const Settings& table : file.tables("tables")) job.tables.push_back(table_in(table));
  if (job.source.empty() || job.tables.empty())
    file.fail_here("a job needs a source and at least one table", "spl etl new SOURCE prints one.");
  return job;
}

std::string EtlJob::text() const {
  std::string text = fmt::format("source = {}\nfolder = {}\n", toml_string(source), toml_string(folder));
  for (const EtlTable& table : tables) text += text_of(table);
  return text;
}

}  // namespace spl
