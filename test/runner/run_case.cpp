#include "runner/run_case.h"

#include <fstream>

#include "base/deep_stack.h"
#include "cli/arguments.h"
#include "cli/result_writer.h"
#include "cli/visible_text.h"
#include "runner/json_match.h"

namespace spl::test {
namespace {

struct Outcome {
  std::string json;
  std::optional<Error> error;
  std::string warnings;
};

void lay_out_files(const ScriptCase& test, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const auto& [name, content] : test.files) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << content;
  }
}

Outcome run_script(const ScriptCase& test, const Mode& mode, const std::filesystem::path& folder) {
  Outcome outcome;
  const size_t scale = test.is_large ? 128 : 1;
  try {
    Session session({.threads = mode.threads,
                     .temp_folder = folder,
                     .main_path = folder,
                     .warn = [&](std::string_view text) { outcome.warnings.append(text).append("\n"); },
                     .value_by_value = mode.value_by_value,
                     .batch_rows = mode.batch_rows * scale,
                     .morsel_rows = mode.morsel_rows * scale * (test.is_large ? 4 : 1)});
    const Value result =
        session.run(Grid::parse(test.script), "case.spl", cli::parse_script_arguments(test.args));
    cli::write_result(session, result, {.format = cli::Format::Json, .write = [&](std::string_view text) {
                                          outcome.json += text;
                                        }});
    session.finish();
  } catch (const Error& error) {
    outcome.error = error;
  }
  return outcome;
}

std::string mismatch(std::string_view expected, std::string_view got) {
  constexpr size_t kWidest = 400;
  const auto brief = [](std::string_view text) {
    if (text.ends_with('\n')) text.remove_suffix(1);
    return cli::cut_to_width(cli::visible(text, cli::LineBreaks::Keep), kWidest);
  };
  return fmt::format("  expected: {}\n  got:      {}\n", brief(expected), brief(got));
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The message quotes the cell, but what the script itself says must not satisfy a case.
bool is_expected_error(Error error, std::string_view wanted) {
  const std::string whole = error.report();
  const bool only_quoted =
      contains(std::exchange(error.cell_text, {}), wanted) && !contains(error.report(), wanted);
  return !error.cause.starts_with("internal error") && contains(whole, wanted) && !only_quoted;
}

std::optional<std::string> judge(const ScriptCase& test, const Outcome& outcome) {
  const std::string got = outcome.error ? outcome.error->report() : outcome.json;
  if (test.error && (!outcome.error || !is_expected_error(*outcome.error, *test.error))) {
    return mismatch(test.error->empty() ? "an error" : "an error with: " + *test.error, got);
  }
  if (test.expect && (outcome.error || !same_json(*test.expect, got))) return mismatch(*test.expect, got);
  if (test.warning && (outcome.warnings.empty() || !contains(outcome.warnings, *test.warning))) {
    return mismatch("a warning with: " + *test.warning, outcome.warnings.empty() ? "none" : outcome.warnings);
  }
  if (test.forbids_warnings && !outcome.warnings.empty()) return mismatch("no warning", outcome.warnings);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> run_case(const ScriptCase& test, const Mode& mode,
                                    const std::filesystem::path& folder) {
  lay_out_files(test, folder);
  if (test.memory_limit) memory::set_limit(*test.memory_limit);
  Outcome outcome;
  run_on_deep_stack([&] { outcome = run_script(test, mode, folder); });
  return judge(test, outcome);
}

}  // namespace spl::test
