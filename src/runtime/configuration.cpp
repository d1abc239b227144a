#include "runtime/configuration.h"

#include <filesystem>

#include "connectors/text/charset.h"
#include "data/scalar_text.h"
#include "data/text_defaults.h"
#include "data/text_scanner.h"
#include "data/value_text.h"
#include "library/cursors/parts.h"
#include "library/database/database.h"
#include "library/language/defaults.h"
#include "runtime/configuration_xml.h"
#include "runtime/settings_file.h"

namespace spl {
namespace {

namespace fs = std::filesystem;

database::DataSource source_in(const Settings& table) {
  table.allow_only({"url", "user", "password", "password_env", "connect_timeout", "timeout"});
  if (!table.text("url")) table.fail_here(fmt::format("the source {} has no url", table.name()));
  return {.name = table.name(),
          .url = *table.text("url"),
          .user = table.text("user").value_or(""),
          .password = table.text("password").value_or(""),
          .password_variable = table.text("password_env").value_or(""),
          .connect_seconds = table.number("connect_timeout"),
          .silent_seconds = table.number("timeout")};
}

Configuration parse_toml_configuration(std::string_view text, const std::string& path) {
  const Settings file = Settings::parse(text, path);
  file.allow_only({"sources", "main_path", "temp_dir", "script_paths", "init_scripts", "charset",
                   "cursor_parts", "date_format", "time_format", "datetime_format", "null_strings"});
  Configuration configuration{.main_path = file.text("main_path").value_or(""),
                              .temp_folder = file.text("temp_dir").value_or(""),
                              .script_paths = file.texts("script_paths").value_or(std::vector<std::string>()),
                              .init_scripts = file.texts("init_scripts").value_or(std::vector<std::string>()),
                              .charset = file.text("charset").value_or(""),
                              .cursor_parts = static_cast<size_t>(file.number("cursor_parts").value_or(0)),
                              .date_format = file.text("date_format").value_or(""),
                              .time_format = file.text("time_format").value_or(""),
                              .datetime_format = file.text("datetime_format").value_or(""),
                              .null_words = file.texts("null_strings")};
  for (const Settings& table : file.tables("sources")) configuration.sources.push_back(source_in(table));
  return configuration;
}

void resolve(std::string& path, const fs::path& folder) {
  std::ranges::replace(path, '\\', '/');
  if (!path.empty()) path = (folder / path).string();
}

std::optional<DateFormat> format_of(const std::string& pattern, std::string_view usual) {
  if (pattern.empty() || pattern == usual) return std::nullopt;
  const DateFormat format(pattern);
  const DateTime longest = DateTime::of(Date::of({2031, 9, 10}), Time::of(10, 20, 30, 400));  // A Wednesday.
  std::string text;
  format.format(longest, text);
  if (text.size() > kLongestScalarText) fail("the format {} is too long for a default", pattern);
  const std::optional<Value> as_iso = parse_temporal(text);
  if (as_iso && is_dated(as_iso->type()) && as_iso->to_datetime().date() != longest.date())
    fail("a date in the format {} could be taken for another in ISO's", pattern);
  return format;
}

void set_text_defaults(const Configuration& configuration) {
  text_defaults = {};
  TextDefaults defaults{
      format_of(configuration.date_format, "yyyy-MM-dd"), format_of(configuration.time_format, "HH:mm:ss"),
      format_of(configuration.datetime_format, "yyyy-MM-dd HH:mm:ss"), configuration.null_words};
  for (const std::string& word : configuration.null_words.value_or(std::vector<std::string>())) {
    if (std::ranges::any_of(word, is_digit)) fail("a word for null cannot have digits, as {} does", word);
  }
  text_defaults = std::move(defaults);
}

std::shared_ptr<const void> hold_text_defaults(const Configuration& configuration) {
  const auto unless = [](const std::string& pattern, std::string_view usual) {
    return pattern == usual ? "" : pattern;
  };
  std::vector<std::string> wanted = {unless(configuration.date_format, "yyyy-MM-dd"),
                                     unless(configuration.time_format, "HH:mm:ss"),
                                     unless(configuration.datetime_format, "yyyy-MM-dd HH:mm:ss")};
  if (configuration.null_words &&
      *configuration.null_words != std::vector<std::string>{"nan", "null", "n/a"}) {
    wanted.emplace_back();
    wanted.insert(wanted.end(), configuration.null_words->begin(), configuration.null_words->end());
  }
  static std::mutex mutex;
  static auto in_force = std::make_shared<std::vector<std::string>>(3);
  const std::lock_guard lock(mutex);
  if (*in_force == wanted) return in_force;
  if (in_force.use_count() > 1) {
    throw Error("a run with other date formats or words for null is under way in this process",
                "Give engines that work at the same time the same formats, or close the other's cursors.");
  }
  in_force->assign(3, "");
  set_text_defaults(configuration);
  *in_force = std::move(wanted);
  return in_force;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Configuration read_configuration(const std::string& path) {
  const std::string text = read_settings_text(local_file_system(), path);
  const bool is_xml =
      trimmed(std::string_view(text).substr(find_byte_order_mark(text).size)).starts_with('<');
  Configuration configuration =
      is_xml ? parse_raqsoft_configuration(text, path) : parse_toml_configuration(text, path);
  configuration.path = path;
  const fs::path folder = fs::path(path).parent_path();
  resolve(configuration.main_path, folder);
  // esProc takes a relative folder for temporary files from its main path.
  resolve(configuration.temp_folder,
          is_xml && !configuration.main_path.empty() ? fs::path(configuration.main_path) : folder);
  for (std::string& script_path : configuration.script_paths) resolve(script_path, folder);
  for (database::DataSource& source : configuration.sources) source.folder = folder;
  return configuration;
}

Configuration find_configuration(const std::string& script_folder) {
  if (const std::string named = variable("SPL_CONFIG"); !named.empty()) return read_configuration(named);
  std::vector<fs::path> folders = {script_folder, ""};
  if (const std::string home = variable("HOME"); !home.empty())
    folders.push_back(fs::path(home) / ".config/esplanade");
  for (const fs::path& folder : folders) {
    for (const char* name : {"spl.toml", "raqsoftConfig.xml"}) {
      if (std::error_code ignored; fs::exists(folder / name, ignored))
        return read_configuration(folder / name);
    }
  }
  return {};
}

std::shared_ptr<const void> configure(Workspace& workspace, const Configuration& configuration) {
  if (configuration.path.empty() && configuration.sources.empty()) return hold_text_defaults(configuration);
  std::shared_ptr<const void> formats;
  try {
    if (!names_utf8(configuration.charset)) static_cast<void>(Transcoder(configuration.charset, kUtf8));
    formats = hold_text_defaults(configuration);
  } catch (Error& error) {
    error.cause = fmt::format("{}: {}", configuration.path, error.cause);
    throw;
  }
  auto& defaults = workspace.state<Defaults>();
  defaults.charset = configuration.charset;
  defaults.cursor_parts = std::min<size_t>(configuration.cursor_parts, kMostParts);
  defaults.script_paths = configuration.script_paths;
  workspace.state<Databases>().configure(workspace, configuration.sources, configuration.path);
  return formats;
}

}  // namespace spl
