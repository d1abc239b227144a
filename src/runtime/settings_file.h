// A TOML file as a plain tree, so that only one source file pays for compiling the parser.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace spl {

class Settings {
 public:
  // `path` is for messages.
  static Settings parse(std::string_view text, const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  // Throws for any other key, as it is most likely misspelt.
  void allow_only(const std::vector<std::string>& keys) const;

  // Each throws if the key has a value of another type.
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;  // It must not be negative.
  [[nodiscard]] std::optional<std::vector<std::string>> texts(std::string_view key) const;
  // The tables [key.name], in the order of the file.
  [[nodiscard]] std::vector<Settings> tables(std::string_view key) const;

  [[noreturn]] void fail_here(std::string_view cause, std::string remedy = {}) const;

 private:
  enum class Kind : uint8_t { Text, Number, List, Table, Other };
  friend struct SettingsReader;

  [[nodiscard]] const Settings* find(std::string_view key, Kind kind, std::string_view wanted) const;

  std::string path_;
  uint32_t line_ = 0;
  std::string name_;
  Kind kind_ = Kind::Other;
  std::string text_;
  double number_ = 0;
  std::vector<Settings> children_;
};

// All of a file of settings. One that is too large to be such a file is an error.
std::string read_settings_text(FileSystem& files, const std::string& path);

// As a basic string of TOML.
std::string toml_string(std::string_view text);
// Bare if it can be.
std::string toml_key(std::string_view name);

}  // namespace spl
