#include "runtime/settings_file.h"

// The headers alone, as a shared library would slow every start.
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "base/error.h"

namespace spl {

struct SettingsReader {
  static Settings read(const toml::node& node, std::string_view name, const std::string& path) {
    using Kind = Settings::Kind;
    Settings settings;
    settings.path_ = path;
    settings.line_ = node.source().begin.line;
    settings.name_ = name;
    if (const toml::table* table = node.as_table()) {
      settings.kind_ = Kind::Table;
      for (const auto& [key, child] : *table) settings.children_.push_back(read(child, key.str(), path));
      std::ranges::stable_sort(settings.children_, {}, &Settings::line_);
    } else if (const toml::array* list = node.as_array()) {
      settings.kind_ = Kind::List;
      for (const toml::node& child : *list) settings.children_.push_back(read(child, name, path));
    } else if (node.is_string()) {
      settings.kind_ = Kind::Text;
      settings.text_ = node.as_string()->get();
    } else if (node.is_number()) {
      settings.number_ = node.value_or(-1.0);
      settings.kind_ = settings.number_ >= 0 && settings.number_ < 1e15 ? Kind::Number : Kind::Other;
    }
    return settings;
  }
};

Settings Settings::parse(std::string_view text, const std::string& path) {
  try {
    return SettingsReader::read(toml::parse(text), "", path);
  } catch (const toml::parse_error& error) {
    // What the parser saw may be part of a password.
    const std::string_view why = error.description().substr(0, error.description().find(", saw"));
    throw Error(
        fmt::format("{}, line {}: {}", path, error.source().begin.line, why.substr(0, why.find(" '"))),
        "Text goes in quotes. Use single quotes around a path that has backslashes.");
  }
}

void Settings::fail_here(std::string_view cause, std::string remedy) const {
  throw Error(fmt::format("{}, line {}: {}", path_, std::max(line_, 1U), cause), std::move(remedy));
}

void Settings::allow_only(const std::vector<std::string>& keys) const {
  for (const Settings& child : children_) {
    if (std::ranges::find(keys, child.name_) != keys.end()) continue;
    child.fail_here(fmt::format("there is no setting named {} here", child.name_),
                    suggest_name(child.name_, keys, "settings"));
  }
}

const Settings* Settings::find(std::string_view key, Kind kind, std::string_view wanted) const {
  const auto found = std::ranges::find(children_, key, &Settings::name_);
  if (found == children_.end()) return nullptr;
  const Kind inner = kind == Kind::List ? Kind::Text : Kind::Table;
  const auto is_inner = [&](const Settings& child) { return child.kind_ == inner; };
  if (found->kind_ != kind || !std::ranges::all_of(found->children_, is_inner))
    found->fail_here(fmt::format("{} must be {}", key, wanted));
  return &*found;
}

std::optional<std::string> Settings::text(std::string_view key) const {
  const Settings* found = find(key, Kind::Text, "text in quotes");
  return found != nullptr ? std::optional(found->text_) : std::nullopt;
}

std::optional<double> Settings::number(std::string_view key) const {
  const Settings* found = find(key, Kind::Number, "a number from 0 up");
  return found != nullptr ? std::optional(found->number_) : std::nullopt;
}

std::optional<std::vector<std::string>> Settings::texts(std::string_view key) const {
  const Settings* found = find(key, Kind::List, R"(a list of texts, such as ["a", "b"])");
  if (found == nullptr) return std::nullopt;
  std::vector<std::string> texts;
  for (const Settings& child : found->children_) texts.push_back(child.text_);
  return texts;
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  const Settings* found = find(key, Kind::Table, fmt::format("written as [{}.NAME]", key));
  return found != nullptr ? found->children_ : std::vector<Settings>();
}

std::string read_settings_text(FileSystem& files, const std::string& path) {
  constexpr uint64_t kLargest = 4 << 20;
  const std::shared_ptr<File> file = files.open(path, FileSystem::Access::Read);
  if (file->size() > kLargest) fail("{} is too large to be a file of settings", path);
  std::string text(file->size(), '\0');
  text.resize(file->read(0, std::as_writable_bytes(std::span(text))));
  return text;
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool needs_code = (c >= 0 && c < ' ') || c == '\x7F';
    quoted += needs_code ? fmt::format("\\u{:04X}", int{c})
                         : fmt::format("{}{}", c == '"' || c == '\\' ? "\\" : "", c);
  }
  return quoted + "\"";
}

std::string toml_key(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_plain) ? std::string(name) : toml_string(name);
}

}  // namespace spl
