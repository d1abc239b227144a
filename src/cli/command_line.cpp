#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>
#include <map>

#include "cli/arguments.h"
#include "cli/esprocx.h"
#include "cli/help.h"
#include "data/value_text.h"

namespace spl::cli {
namespace {

constexpr int kMostThreads = 1024;
constexpr const char* kHelpHint = "Run spl --help to see the options.";
constexpr const char* kScriptHelp = "A .spl file, or - for standard input";
constexpr const char* kFooter =
    R"(Each VALUE goes to the script's next parameter, and is read as a constant cell is.

Examples:
  spl -e '[3,1,2].sort()'
  spl --format csv report.spl 2031 region=north

Exit status: 0 on success, 1 for an error in the script or its data, 2 for a wrong call.)";

constexpr const char* kUsage = R"(spl [OPTIONS] SCRIPT [VALUE | name=value]...
       spl [OPTIONS] -e EXPRESSION
       spl [OPTIONS]             Type cells one by one
       spl help [NAME]           List the functions, or explain one
       spl check SCRIPT...       Find mistakes in scripts or folders, without running
       spl convert IN OUT        Copy a table to another format, or a .splx to .spl
       spl etl ACTION ...        Copy a database's tables to files
       spl fmt [OPTIONS] SCRIPT  Show the grid, or change its rows and columns
       spl inspect FILE          Show or verify a btx or ctx file
       spl studio [FOLDER]       Edit, run and debug scripts in the browser)";

class HelpLayout final : public CLI::Formatter {
 public:
  explicit HelpLayout(std::string usage) : usage_(std::move(usage)) { column_width(24); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return fmt::format("\nUsage: {}\n", usage_);
  }

 private:
  std::string usage_;
};

// Gives the text to print, if that is all that was asked for.
std::optional<PrintRequest> parse(CLI::App& app, const std::string& usage, int argc,
                                  const char* const* argv) {
  app.formatter(std::make_shared<HelpLayout>(usage));
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return PrintRequest{app.help()};
  } catch (const CLI::CallForVersion&) {
    return PrintRequest{app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), fmt::format("Run {} --help to see the options.", app.get_name()));
  }
  return std::nullopt;
}

template <class Choice>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Choice& target,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&target, name, choices](const std::string& word) {
    if (choices.contains(word)) {
      target = choices.at(word);
      return;
    }
    std::vector<std::string> known;
    for (const auto& choice : choices) known.push_back(choice.first);
    throw UsageError(fmt::format("{} cannot be {}", name, word), suggest_name(word, known, "choices"));
  };
  return app.add_option_function<std::string>(name, choose, help);
}

void add_output_options(CLI::App& app, RunRequest& request) {
  add_choice(app, "--format", request.format,
             {{"table", Format::Table},
              {"csv", Format::Csv},
              {"tsv", Format::Tsv},
              {"json", Format::Json},
              {"jsonl", Format::JsonLines},
              {"markdown", Format::Markdown}},
             "table (the default), csv, tsv, json, jsonl or markdown")
      ->option_text("FORMAT");
  app.add_flag("--profile", request.profile, "Give each cell's time, rows, bytes read and blocks skipped");
}

void add_session_options(CLI::App& app, RunRequest& request) {
  using kernels::InstructionSet;
  app.add_option("--threads", request.threads, "Default: the cores that the process may use")
      ->option_text("N")
      ->check(CLI::Range(1, kMostThreads));
  app.add_option_function<std::string>(
         "--memory-limit", [&](const std::string& text) { request.memory_limit = parse_size(text); },
         "Such as 512MB. Default: 60% of the machine's memory")
      ->option_text("SIZE");
  app.add_option("--temp-dir", request.temp_folder, "Where large sorts spill. Default: the system's")
      ->option_text("FOLDER")
      ->check(CLI::ExistingDirectory);
  app.add_option("--main-path", request.main_path, "Where relative paths start. Default: the current folder")
      ->option_text("FOLDER")
      ->check(CLI::ExistingDirectory);
  app.add_option("--config", request.configuration, "spl.toml or raqsoftConfig.xml. Default: the nearest")
      ->option_text("FILE")
      ->check(CLI::ExistingFile);
  add_choice(app, "--simd", request.simd,
             {{"avx512", InstructionSet::Avx512},
              {"avx2", InstructionSet::Avx2},
              {"baseline", InstructionSet::Baseline}},
             "Use at most avx512 (the default), avx2 or baseline")
      ->option_text("SET");
}

void add_run_options(CLI::App& app, RunRequest& request) {
  CLI::Option* script = app.add_option("SCRIPT", request.script, kScriptHelp)->option_text(" ");
  app.add_option_function<std::string>(
         "-e", [&](const std::string& text) { request.expression = text; }, "Evaluate one expression")
      ->option_text("EXPRESSION")
      ->excludes(script);
  app.add_option("--cell", request.cell, "Print this cell, such as A5, in place of the result")
      ->option_text("CELL");
  add_output_options(app, request);
  add_session_options(app, request);
}

// The script's values are what CLI11 leaves over, because it would split [1,2] if it took them itself.
std::vector<std::string> script_values(const CLI::App& app) {
  std::vector<std::string> values;
  bool options_ended = false;
  for (const std::string& word : app.remaining()) {
    const bool is_option = !options_ended && word.size() > 1 && word[0] == '-' && !parse_number(word);
    if (!is_option) {
      values.push_back(word);
    } else if (word == "--") {
      options_ended = true;
    } else {
      throw UsageError(fmt::format("there is no option {}", word),
                       fmt::format("{} Put -- before a value that starts with a dash.", kHelpHint));
    }
  }
  return values;
}

Request parse_run(int argc, const char* const* argv) {
  CLI::App app("Esplanade runs SPL scripts.", "spl");
  app.footer(kFooter);
  app.allow_extras();
  app.set_version_flag("--version", "spl (Esplanade) " ESPLANADE_VERSION);
  RunRequest request;
  add_run_options(app, request);
  if (auto print = parse(app, kUsage, argc, argv)) return *print;
  request.values = script_values(app);
  const bool needs_script =
      app.count("SCRIPT") > 0 || !request.values.empty() || !request.cell.empty() || request.profile;
  if (request.script.empty() && !request.expression && needs_script) {
    throw UsageError("no script was given",
                     fmt::format("Name a script, or give -e EXPRESSION. {}", kHelpHint));
  }
  return request;
}

Request parse_help(int argc, const char* const* argv) {
  CLI::App app("Lists the functions, or explains one.", "spl help");
  std::string name;
  CLI::Option* named = app.add_option("NAME", name, "A function, such as groups")->option_text(" ");
  const CLI::Option* markdown =
      app.add_flag("--markdown")->description("Print the whole reference")->excludes(named);
  if (auto print = parse(app, "spl help [NAME | --markdown]", argc, argv)) return *print;
  if (markdown->count() > 0) return PrintRequest{function_reference()};
  return PrintRequest{name.empty() ? function_index() : function_help(name)};
}

Request parse_convert(int argc, const char* const* argv) {
  CLI::App app("Copies a table to another format, or a .splx or .dfx script to .spl.", "spl convert");
  ConvertRequest request;
  app.add_option("IN", request.input, "A file, folder or quoted glob, as T reads it")
      ->option_text(" ")
      ->required();
  app.add_option("OUT", request.output, "A file, whose extension gives its format")
      ->option_text(" ")
      ->required();
  app.add_option("--keys", request.keys, "Sort by these fields. In a ctx they come first, and are its key")
      ->option_text("K,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--separator,--sheet", request.detail, "Of IN. Default: worked out, or the first")
      ->option_text("TEXT");
  app.add_option("--charset", request.charset, "Of IN. Default: UTF-8")->option_text("NAME");
  app.add_flag("--no-header", request.has_no_header, "The first row of IN holds no names");
  if (auto print = parse(app, "spl convert [OPTIONS] IN OUT", argc, argv)) return *print;
  return request;
}

Request parse_check(int argc, const char* const* argv) {
  CLI::App app("Finds mistakes in scripts without running them.", "spl check");
  CheckRequest request;
  app.add_option("SCRIPT", request.scripts, "A script, a folder of scripts, or - for standard input")
      ->option_text(" ")
      ->required();
  if (auto print = parse(app, "spl check SCRIPT...", argc, argv)) return *print;
  return request;
}

// A row's number or a column's letters, as a count from zero.
uint32_t parse_line(const std::string& word, GridEdit::Axis axis) {
  const bool is_row = axis == GridEdit::Axis::Row;
  const std::optional<CellAddress> cell = CellAddress::parse(is_row ? "A" + word : word + "1");
  if (cell && (is_row ? cell->column : cell->row) == 0) return is_row ? cell->row : cell->column;
  throw UsageError(fmt::format("\"{}\" is not a {}", word, is_row ? "row" : "column"),
                   is_row ? "Write its number, from 1." : "Write its capital letter, such as B.");
}

void add_edit_options(CLI::App& app, FormatRequest& request, GridEdit::Axis axis) {
  using Action = GridEdit::Action;
  const std::string noun = axis == GridEdit::Axis::Row ? "row" : "column";
  const auto add = [&](const char* verb, Action action, const std::string& help) {
    const auto choose = [&request, axis, action](const std::string& word) {
      if (request.edit) throw UsageError("fmt makes one change at a time");
      request.edit = {.action = action, .axis = axis, .at = parse_line(word, axis)};
    };
    app.add_option_function<std::string>(fmt::format("--{}-{}", verb, noun), choose, help)
        ->option_text(axis == GridEdit::Axis::Row ? "N" : "C");
  };
  add("insert", Action::Insert, "Insert a blank " + noun + " here");
  add("delete", Action::Delete, "Delete this " + noun);
  add("move", Action::Move, "Move this " + noun + "; needs --to");
}

Request parse_format(int argc, const char* const* argv) {
  CLI::App app("Shows a script as a grid, or changes it and renumbers its references.", "spl fmt");
  FormatRequest request;
  std::string to;
  app.add_option("SCRIPT", request.script, kScriptHelp)->option_text(" ")->required();
  add_edit_options(app, request, GridEdit::Axis::Row);
  add_edit_options(app, request, GridEdit::Axis::Column);
  app.add_option("--to", to, "Where the moved row or column ends up")->option_text("N|C");
  app.add_flag("-i,--in-place", request.in_place, "Change the file, and print nothing");
  if (auto print = parse(app, "spl fmt [OPTIONS] SCRIPT", argc, argv)) return *print;
  const bool moves = request.edit && request.edit->action == GridEdit::Action::Move;
  if (moves == to.empty()) throw UsageError("--to goes with --move-row or --move-column, and they need it");
  if (moves) request.edit->to = parse_line(to, request.edit->axis);
  if (request.in_place && (!request.edit || request.script == "-")) {
    throw UsageError("--in-place needs a file, and a change to make",
                     "Run spl fmt --help to see the options.");
  }
  return request;
}

Request parse_etl(int argc, const char* const* argv) {
  using Action = EtlRequest::Action;
  constexpr const char* kEtlUsage =
      R"(spl etl tables SOURCE           List its tables, with their keys and columns
       spl etl new SOURCE [TABLE]...   Print a job that copies them, to save and edit
       spl etl run JOB [TABLE]...      Copy the job's tables, or only these
       spl etl script JOB [TABLE]...   Print the script that run would run)";
  CLI::App app("Copies a database's tables to btx and ctx files.", "spl etl");
  EtlRequest request;
  add_choice(
      app, "ACTION", request.action,
      {{"tables", Action::Tables}, {"new", Action::New}, {"run", Action::Run}, {"script", Action::Script}},
      "")
      ->required()
      ->group("");
  app.add_option("SOURCE_OR_JOB", request.subject)->required()->group("");
  app.add_option("TABLE", request.tables)->group("");
  app.add_flag("--full", request.reloads, "Copy every row, whatever the watermarks say");
  add_output_options(app, request.run);
  add_session_options(app, request.run);
  if (auto print = parse(app, kEtlUsage, argc, argv)) return *print;
  if (request.reloads && request.action != Action::Run) throw UsageError("--full goes with run");
  return request;
}

Request parse_inspect(int argc, const char* const* argv) {
  CLI::App app("Shows what a btx or ctx file holds, and finds damage.", "spl inspect");
  InspectRequest request;
  app.add_option("FILE", request.file, "A bin file, composite table, index or cuboid")
      ->option_text(" ")
      ->required();
  CLI::Option* verify =
      app.add_flag("--verify", request.verifies, "Read every block, and name the damaged ones");
  app.add_option("--salvage", request.salvage_to, "Copy the intact rows to this new file")
      ->option_text("NEW")
      ->excludes(verify);
  if (auto print = parse(app, "spl inspect [--verify | --salvage NEW] FILE", argc, argv)) return *print;
  return request;
}

Request parse_studio(int argc, const char* const* argv) {
  constexpr int kHighestPort = 65'535;
  CLI::App app("Serves the workbench on this machine, and opens it in the browser.", "spl studio");
  StudioRequest request;
  app.add_option("FOLDER", request.folder, "The scripts and data to show. Default: the current folder")
      ->option_text(" ")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--no-browser", request.has_no_browser, "Only print the address");
  app.add_option_function<int>(
         "--port", [&](int port) { request.port = port; },
         "0 for any. Default: 8642, or any if that is taken")
      ->option_text("N")
      ->check(CLI::Range(0, kHighestPort));
  add_session_options(app, request.run);
  if (auto print = parse(app, "spl studio [OPTIONS] [FOLDER]", argc, argv)) return *print;
  return request;
}

}  // namespace

Request parse_command_line(int argc, const char* const* argv) {
  if (argc > 0 && std::filesystem::path(argv[0]).stem() == "esprocx") return parse_esprocx(argc, argv);
  const std::string_view tool = argc > 1 ? argv[1] : "";
  if (tool == "help") return parse_help(argc - 1, argv + 1);
  if (tool == "convert") return parse_convert(argc - 1, argv + 1);
  if (tool == "check") return parse_check(argc - 1, argv + 1);
  if (tool == "etl") return parse_etl(argc - 1, argv + 1);
  if (tool == "fmt") return parse_format(argc - 1, argv + 1);
  if (tool == "inspect") return parse_inspect(argc - 1, argv + 1);
  if (tool == "studio") return parse_studio(argc - 1, argv + 1);
  return parse_run(argc, argv);
}

}  // namespace spl::cli
