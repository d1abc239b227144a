// Data sources and defaults, from spl.toml or esProc's raqsoftConfig.xml. docs/databases.md lists the
// settings.
#pragma once

#include <memory>
#include <vector>

#include "connectors/database/data_source.h"

namespace spl {

class Workspace;

// Empty texts leave the defaults. Paths are as the process can open them.
struct Configuration {
  std::string path;  // Of the file that it came from.
  std::vector<database::DataSource> sources;
  std::string main_path;
  std::string temp_folder;
  std::vector<std::string> script_paths;
  std::vector<std::string> init_scripts;  // An engine runs them when it opens. Named as in call().
  std::string charset;
  size_t cursor_parts = 0;
  std::string date_format;
  std::string time_format;
  std::string datetime_format;
  std::optional<std::vector<std::string>> null_words;
};

// Of either kind. A mistake is an Error that names the file and line.
Configuration read_configuration(const std::string& path);

// The first there is of: $SPL_CONFIG; then spl.toml and raqsoftConfig.xml in `script_folder`, in the current
// folder, and in ~/.config/esplanade. With none, the defaults.
Configuration find_configuration(const std::string& script_folder);

// Applies all but the folders. Formats and null words hold for the whole process, so while the result lives
// it is an error to configure others.
[[nodiscard]] std::shared_ptr<const void> configure(Workspace& workspace, const Configuration& configuration);

}  // namespace spl
