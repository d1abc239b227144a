#include "cli/run_script.h"

#include <array>
#include <filesystem>

#include "cli/arguments.h"
#include "cli/interrupts.h"
#include "cli/progress_bar.h"
#include "cli/script_source.h"
#include "cli/visible_text.h"
#include "data/sequence.h"

namespace spl::cli {
namespace {

Value profile_table(const std::vector<CellProfile>& cells) {
  constexpr size_t kWidestText = 60;
  std::vector<Symbol> names;
  for (const char* name : {"cell", "ms", "runs", "best_ms", "rows", "bytes_read", "blocks_skipped", "text"}) {
    names.emplace_back(name);
  }
  const auto store = make<Store>(make<Schema>(names), 0);
  const auto count = [](uint64_t number) { return Value(static_cast<int64_t>(number)); };
  const auto milliseconds = [](double seconds) {
    return Value(Decimal::from_double(seconds * 1e3).rounded(3, Decimal::Rounding::HalfUp));
  };
  for (const CellProfile& cell : cells) {
    const std::array row{
        Value(cell.cell),           milliseconds(cell.seconds),
        count(cell.runs),           milliseconds(cell.best_seconds),
        count(cell.rows),           count(cell.bytes_read),
        count(cell.blocks_skipped), Value(cut_to_width(visible(cell.text, LineBreaks::Escape), kWidestText))};
    for (size_t field = 0; field < row.size(); ++field) store->column(field).push_back(row[field]);
  }
  store->resized(cells.size());
  return table_of(store);
}

}  // namespace

SessionOptions set_up_session(const RunRequest& request, Console& console) {
  kernels::limit_instruction_set(request.simd);
  if (request.memory_limit) memory::set_limit(*request.memory_limit);
  SessionOptions options{.threads = request.threads,
                         .temp_folder = request.temp_folder,
                         .main_path = request.main_path,
                         .profile = request.profile};
  options.configuration = request.configuration.empty()
                              ? find_configuration(std::filesystem::path(request.script).parent_path())
                              : read_configuration(request.configuration);
  options.print = [&console, shares_output = request.format == Format::Table](std::string_view text) {
    shares_output ? console.out(text) : console.err(text);
  };
  options.warn = [&console](std::string_view text) { console.err(fmt::format("warning: {}\n", text)); };
  return options;
}

void run_script(const RunRequest& request, Console& console) {
  const std::string name = request.expression ? "-e" : script_name(request.script);
  const std::string source = request.expression ? *request.expression : read_script(request.script);
  Grid grid =
      in_script(name, [&] { return request.expression ? Grid::of_expression(source) : Grid::parse(source); });

  Session session(set_up_session(request, console));
  const InterruptScope interrupts(session.cancel_token());
  run_grid(request, session, std::move(grid), name, parse_script_arguments(request.values), console);
}

void print_result(const RunRequest& request, Session& session, const Value& result, Console& console) {
  const Destination destination{.format = request.format,
                                .terminal = console.out_is_terminal(),
                                .write = [&](std::string_view text) { console.out(text); }};
  if (!request.prints_each_result || !session.gave_several())
    return write_result(session, result, destination);
  const Sequence& results = result.as_sequence();
  for (size_t i = 0; i < results.size(); ++i) write_result(session, results.get(i), destination);
}

void run_grid(const RunRequest& request, Session& session, Grid grid, const std::string& name,
              const std::vector<ScriptArgument>& arguments, Console& console) {
  const ProgressBar progress(console, session);
  const Value result = session.run(std::move(grid), name, arguments, request.cell);
  try {
    if (request.prints_result) print_result(request, session, result, console);
  } catch (const OutputClosed&) {
    session.finish();  // The script ended well. Its reader, such as `head`, has merely seen enough.
    throw;
  }
  session.finish();
  if (request.profile) {
    write_result(session, profile_table(session.profile()),
                 {.format = request.format, .write = [&](std::string_view text) { console.err(text); }});
  }
}

}  // namespace spl::cli
