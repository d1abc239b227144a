#include "cli/convert.h"

#include <fmt/format.h>

#include <filesystem>

#include "cli/interrupts.h"
#include "cli/progress_bar.h"
#include "cli/run_script.h"
#include "cli/script_source.h"
#include "data/text_scanner.h"
#include "exec/cursor.h"
#include "syntax/binary_script.h"
#include "syntax/literal.h"

namespace spl::cli {
namespace {

using syntax::literal;

bool has_extension(const std::string& path, std::string_view extension) {
  return equal_ignoring_case(std::filesystem::path(path).extension().native(), extension);
}

void convert_script(const ConvertRequest& request) {
  const std::string bytes = read_script(request.input);
  if (!syntax::is_binary_script(bytes))
    throw UsageError(fmt::format("{} is no .splx or .dfx script", request.input));
  const std::string text =
      in_script(request.input, [&] { return syntax::script_text(syntax::read_binary_script(bytes, true)); });
  const std::shared_ptr<File> file = local_file_system().stage(request.output);
  file->write(0, std::as_bytes(std::span(text)));
  file->publish(File::IfExists::Replace);
}

std::string reading(const ConvertRequest& request) {
  const std::string detail = request.detail == "\\t" ? "\t" : request.detail;
  return fmt::format("=T@ce{}(file({}{}){})", request.has_no_header ? "b" : "", literal(request.input),
                     request.charset.empty() ? "" : ":" + literal(request.charset),
                     detail.empty() ? "" : ";" + literal(detail));
}

// The cells that follow the cursor in A1.
std::vector<std::string> writing(const ConvertRequest& request, const Schema* fields) {
  const std::string output = literal(request.output);
  if (request.keys.empty()) return {fmt::format(">T({}:A1)", output)};
  if (fields == nullptr)
    throw UsageError(fmt::format("{} has no fields, so it can have no keys", request.input));
  std::vector<std::string> keys;
  std::vector<std::string> columns;
  for (const std::string& key : request.keys) {
    keys.push_back(literal(fields->name(fields->require(Symbol(key))), '\''));
    columns.push_back("#" + keys.back());
  }
  for (const std::string& name : fields->name_texts()) {
    if (std::ranges::count(request.keys, name) == 0) columns.push_back(literal(name, '\''));
  }
  const std::string sorting = fmt::format("=A1.sortx({})", fmt::join(keys, ","));
  if (!has_extension(request.output, ".ctx")) return {sorting, fmt::format(">T({}:A2)", output)};
  return {sorting, fmt::format(">file({}).create@y({}).append@i(A2)", output, fmt::join(columns, ","))};
}

}  // namespace

void convert(const ConvertRequest& request, Console& console) {
  if (has_extension(request.output, ".spl")) return convert_script(request);
  SessionOptions options = set_up_session(request.run, console);
  options.main_path = ".";
  options.warn = [&console](std::string_view text) {
    console.err(fmt::format("warning: {}\n", text.substr(text.find(": ") + 2)));  // Without the cell.
  };
  Session session(std::move(options));
  const InterruptScope interrupts(session.cancel_token());
  const ProgressBar progress(console, session);
  try {
    const Ref<Schema> fields = session.enter(reading(request)).as_object<Cursor>()->shape().schema;
    for (const std::string& cell : writing(request, fields.get())) session.enter(cell);
  } catch (Error& error) {
    error.script = error.cell = error.cell_text = {};  // The user wrote no script.
    throw;
  }
  session.finish();
}

}  // namespace spl::cli
