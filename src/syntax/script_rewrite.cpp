#include "syntax/script_rewrite.h"

#include <algorithm>
#include <map>

#include "syntax/binary_script.h"
#include "syntax/script_layout.h"

namespace spl::syntax {
namespace {

using Texts = std::vector<std::string>;

Texts without_padding(Texts cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool needs_header(const ScriptFile& file) {
  if (!file.rows.empty() && !file.rows[0].cells.empty() && file.rows[0].cells[0].starts_with('#'))
    return true;
  const auto needs_escape = [](const std::string& cell) { return cell.find_first_of("\t\r\n") != cell.npos; };
  return std::ranges::any_of(
      file.rows, [&](const ScriptFile::Row& row) { return std::ranges::any_of(row.cells, needs_escape); });
}

ScriptLayout::Row new_row(const Texts& cells, bool has_header) {
  ScriptLayout::Row row;
  for (const std::string& text : cells) {
    WrittenCell& cell = row.cells.emplace_back(WrittenCell{text});
    for (size_t at = 0; has_header && at < text.size(); ++at)
      cell.spellings.push_back(escape_cell(text.substr(at, 1)));
  }
  // A backslash at the end of a line would continue it.
  if (has_header && !cells.empty() && cells.back().ends_with('\\')) row.cells.emplace_back();
  return row;
}

std::string parameter_lines(const ScriptFile& file, std::string_view line_end) {
  const std::string text = script_text({.parameters = file.parameters});
  std::string lines;
  for (const char c : text.substr(0, text.rfind("#\t")))
    lines += c == '\n' ? line_end : std::string_view(&c, 1);
  return lines;
}

bool is_same(const ScriptParameter& a, const ScriptParameter& b) {
  return a.name == b.name && a.default_text == b.default_text;
}

}  // namespace

std::string rewritten_script(std::string_view original, const ScriptFile& file) {
  ScriptLayout layout = ScriptLayout::read(original);
  const ScriptFile before = read_script_file(original);
  if (!std::ranges::equal(before.parameters, file.parameters, is_same)) {
    layout.parameter_lines =
        (original.starts_with("\uFEFF") ? "\uFEFF" : "") + parameter_lines(file, layout.line_end);
  }
  const bool had_header = layout.header_columns > 0;
  const bool has_header = had_header || needs_header(file);
  if (has_header && (!had_header || before.columns != file.columns)) layout.header_columns = file.columns;

  std::multimap<Texts, ScriptLayout::Row> old_rows;
  for (size_t row = 0; has_header == had_header && row < layout.rows.size(); ++row) {
    if (layout.rows[row].cells.size() <= file.columns)
      old_rows.emplace(without_padding(before.rows[row].cells), std::move(layout.rows[row]));
  }
  layout.rows.clear();
  for (const ScriptFile::Row& row : file.rows) {
    const Texts cells = without_padding(row.cells);
    const auto [old, end] = old_rows.equal_range(cells);
    layout.rows.push_back(old != end ? std::move(old_rows.extract(old).mapped())
                                     : new_row(cells, has_header));
  }
  // Code may name a cell of a blank last column.
  const auto is_full = [&](const ScriptLayout::Row& row) { return row.cells.size() == file.columns; };
  if (!has_header && file.columns > 1 && !layout.rows.empty() && std::ranges::none_of(layout.rows, is_full))
    layout.rows[0].cells.resize(file.columns);
  return layout.write();
}

}  // namespace spl::syntax
