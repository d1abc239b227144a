#include "cli/esprocx.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "cli/interrupts.h"
#include "cli/run_script.h"
#include "cli/script_source.h"
#include "data/value_text.h"
#include "runtime/script.h"

namespace spl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHelpHint = "Run esprocx --help to see its forms.";
constexpr const char* kHelp = R"(Runs SPL scripts, from the command line of esProc.

Usage: esprocx [-r] FILE [ARG]...
       esprocx [-r] -c [ARG]...
       esprocx [-r] =EXPRESSION
       esprocx [-r] select ...

Options:
  -h,--help             Print this help message and exit
  -r                    Print the result, with TABs between its fields
  -c                    Read a grid from standard input

Each ARG goes to the script's next parameter, and is read as a constant cell is. FILE may lack its extension.
It is looked for in the current folder, and then in the main path and script paths of the configuration.

Exit status: 0 on success, 1 for an error in the script or its data, 2 for a wrong call.
)";

// The words as one cell, if they are an expression or SQL.
std::optional<std::string> cell_in(const std::vector<std::string>& words) {
  const std::string line = fmt::format("{}", fmt::join(words, " "));
  if (line.find_first_of("=>$") == 0) return line;
  const bool is_sql = boost::istarts_with(line, "select ") || boost::istarts_with(line, "with ");
  return is_sql ? std::optional("$" + line) : std::nullopt;
}

// Under a header line, escapes let a cell hold any text.
Grid grid_of_cell(std::string_view cell) {
  std::string text = "#\tA\n1\t";
  for (const char c : cell) {
    const size_t special = std::string_view("\\\t\r\n").find(c);
    text += special == std::string_view::npos ? std::string{c} : std::string{'\\', "\\trn"[special]};
  }
  return Grid::parse(text + (cell.starts_with('$') ? "\n2\treturn A1" : ""));
}

// The current folder comes first, wherever the main path is.
std::string script_path(Workspace& workspace, const std::string& name) {
  std::error_code unknown;
  const std::string here = find_script(workspace, fs::absolute(name, unknown).string());
  return fs::exists(here, unknown) && !fs::is_directory(here, unknown) ? here : find_script(workspace, name);
}

}  // namespace

Request parse_esprocx(int argc, const char* const* argv) {
  EsprocxRequest request;
  int at = 1;
  for (; at < argc && argv[at][0] == '-'; ++at) {
    const std::string_view option = argv[at];
    if (option == "-h" || option == "--help") return PrintRequest{kHelp};
    if (boost::iequals(option, "-r")) {
      request.prints_result = true;
    } else if (boost::iequals(option, "-c")) {
      request.script = "-";
    } else {
      throw UsageError(fmt::format("esprocx has no option {}", option), kHelpHint);
    }
  }
  request.values.assign(argv + at, argv + argc);
  if (!request.script.empty()) return request;
  if (request.values.empty()) throw UsageError("no script was given", kHelpHint);
  request.cell = cell_in(request.values);
  if (!request.cell) request.script = request.values[0];
  request.values.erase(request.values.begin(),
                       request.cell ? request.values.end() : request.values.begin() + 1);
  return request;
}

void run_esprocx(const EsprocxRequest& request, Console& console) {
  SessionOptions options = set_up_session({.script = request.script}, console);
  const std::vector<std::string> init_scripts = options.configuration.init_scripts;
  options.gathers_results = true;
  Session session(std::move(options));
  const bool is_file = !request.cell && request.script != "-";
  const std::string path = is_file ? script_path(session.workspace(), request.script) : request.script;
  const std::string name = request.cell ? "the command line" : script_name(path);
  const std::string source = request.cell ? *request.cell : read_script(path);
  Grid grid = in_script(name, [&] { return request.cell ? grid_of_cell(source) : Grid::parse(source); });

  // All by position: esProc knows no name=value.
  std::vector<ScriptArgument> arguments;
  for (const std::string& word : request.values) arguments.push_back({.value = parse_constant(word)});

  const InterruptScope interrupts(session.cancel_token());
  for (const std::string& script : init_scripts) {
    const std::string file = find_script(session.workspace(), script);
    run_grid({.prints_result = false}, session, parse_script(read_script(file), file), file, {}, console);
  }
  run_grid({.format = Format::Tsv, .prints_result = request.prints_result, .prints_each_result = true},
           session, std::move(grid), name, arguments, console);
}

}  // namespace spl::cli
