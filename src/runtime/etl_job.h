// An ETL job: which tables of a data source go to which files. It is kept as TOML; docs/databases.md has the
// form.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace spl {

struct EtlTable {
  std::string name;                  // Of the file, without its extension.
  std::string from;                  // The database's name for it.
  std::vector<std::string> columns;  // Empty for all.
  std::string where;                 // In the database's SQL.
  bool is_btx = false;
  std::vector<std::string> keys;
  std::string watermark;  // Empty to copy every row each time.
  double overlap = 0;     // In seconds if the watermark is a date or time.
  bool has_doubles_for_decimals = false;
};

struct EtlJob {
  // `path` is for messages, which give the line.
  static EtlJob parse(std::string_view text, const std::string& path);
  [[nodiscard]] std::string text() const;

  std::string source;
  std::string folder;  // From that of the job's file.
  std::vector<EtlTable> tables;
};

// The job's text, with the comments that `original` has on the settings that are still there.
std::string rewritten_job(std::string_view original, const EtlJob& job);

}  // namespace spl
