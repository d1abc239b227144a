// What the user asked the `spl` command to do.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/result_writer.h"
#include "kernels/dispatch.h"
#include "syntax/grid_edit.h"

namespace spl::cli {

// With neither a script nor an expression, it asks for the REPL.
struct RunRequest {
  std::string script;  // A path, or "-" for standard input. Unused if there is an expression.
  std::optional<std::string> expression;
  std::vector<std::string> values;
  std::string cell;
  Format format = Format::Table;
  bool prints_result = true;
  bool prints_each_result = false;  // Of `return a,b`, in place of their sequence.
  bool profile = false;
  size_t threads = 0;
  std::optional<size_t> memory_limit;
  std::string temp_folder;
  std::string main_path;
  std::string configuration;
  kernels::InstructionSet simd = kernels::InstructionSet::Avx512;
};

// It has a script or a cell.
struct EsprocxRequest {
  std::string script;  // A name, or "-" for standard input.
  std::optional<std::string> cell;
  std::vector<std::string> values;
  bool prints_result = false;
};

struct ConvertRequest {
  std::string input;
  std::string output;
  std::vector<std::string> keys;
  std::string detail;  // The input's separator or sheet.
  std::string charset;
  bool has_no_header = false;
  RunRequest run;  // For its session.
};

struct CheckRequest {
  std::vector<std::string> scripts;
};

struct FormatRequest {
  std::string script;
  std::optional<GridEdit> edit;
  bool in_place = false;
};

struct EtlRequest {
  enum class Action : uint8_t { Tables, New, Run, Script };

  Action action = Action::Tables;
  std::string subject;  // A data source, or for Run and Script a job's file.
  std::vector<std::string> tables;
  bool reloads = false;
  RunRequest run;
};

struct InspectRequest {
  std::string file;
  bool verifies = false;
  std::string salvage_to;
};

struct StudioRequest {
  std::string folder = ".";
  std::optional<int> port;
  bool has_no_browser = false;
  RunRequest run;  // For its sessions.
};

// Help, and --version.
struct PrintRequest {
  std::string text;
};

using Request = std::variant<RunRequest, EsprocxRequest, ConvertRequest, CheckRequest, FormatRequest,
                             EtlRequest, InspectRequest, StudioRequest, PrintRequest>;

// Throws a UsageError for a wrong call.
Request parse_command_line(int argc, const char* const* argv);

}  // namespace spl::cli
