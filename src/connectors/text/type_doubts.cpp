#include "connectors/text/type_doubts.h"

#include <array>

#include "connectors/text/column_parser.h"
#include "connectors/text/type_evidence.h"
#include "data/value_text.h"

namespace spl {
namespace {

constexpr size_t kRowsLookedAt = 100;
constexpr size_t kChunkBytes = size_t{128} << 10;

// The declarations under which every item would parse, or nothing.
std::string fitting_declarations(const Items& items, const TextColumn& column) {
  constexpr std::array<std::string_view, 10> kDateFormats = {
      "d/M/yyyy", "M/d/yyyy", "d.M.yyyy",   "d-M-yyyy",   "M-d-yyyy",
      "yyyy/M/d", "yyyy.M.d", "d MMM yyyy", "d-MMM-yyyy", "MMM d, yyyy"};
  const auto fits = [&](const ItemType& type) { return !parse_column(items, column.position, type).misfits; };
  if (fits({.type = Type::Bool, .declared = true})) return column.name + ":bool";
  std::string found;
  for (const std::string_view format : kDateFormats) {
    if (!fits({.type = Type::Date, .declared = true, .format = DateFormat(format)})) continue;
    found += fmt::format(R"({}{}:date:"{}")", found.empty() ? "" : " or ", column.name, format);
  }
  return found;
}

// Where the column's first item of plain text is, and what it is. Empty if it has none, or that is a code
// such as 00720, which is text for a good reason.
std::string first_text(const DelimitedText& text, uint64_t begin, size_t width, size_t position) {
  while (begin < text.input.size()) {
    text.services.cancel.check();
    Chunk chunk = text.cutter.cut(begin, text.input.size(), kChunkBytes);
    begin = chunk.end;
    RowSplitter splitter(text, std::move(chunk), width);
    while (const Items* items = splitter.next(kRowsLookedAt)) {
      for (size_t row = 0; row < items->rows; ++row) {
        const Value value = inferred_value(items->column(position)[row]);
        if (!value.is(Type::String) || value.as_text().empty()) continue;
        if (parse_number(value.as_text())) return {};
        return fmt::format("{}: {}", text.input.place(splitter.offset_of(row)), describe(value));
      }
    }
  }
  return {};
}

}  // namespace

bool is_decorated_number(std::string text) {
  for (const std::string_view mark : {",", "$", "€", "£", "¥", "(", ")", "−"}) {
    for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at))
      text.erase(at, mark.size());
  }
  if (text.ends_with('-')) text.pop_back();
  return parse_double(trimmed(text)).has_value();
}

void warn_of_doubtful_text(const DelimitedText& text, uint64_t rows_begin, size_t width,
                           const std::vector<TextColumn>& columns) {
  if (columns.empty() || rows_begin == text.input.size()) return;
  RowSplitter splitter(text, text.cutter.cut(rows_begin, text.input.size(), kChunkBytes), width);
  const Items* items = splitter.next(kRowsLookedAt);
  if (items == nullptr) return;
  for (const TextColumn& column : columns) {
    size_t filled = 0;
    size_t typed = 0;
    for (size_t row = 0; row < items->rows; ++row) {
      const Value value = inferred_value(items->column(column.position)[row]);
      if (value.is_null() || (value.is(Type::String) && value.as_text().empty())) continue;
      ++filled;
      typed += !value.is(Type::String) || is_decorated_number(std::string(value.as_text())) ? 1 : 0;
    }
    if (filled == 0) continue;
    const std::string declarations = typed < filled ? fitting_declarations(*items, column) : "";
    if (!declarations.empty()) {
      text.services.warn(fmt::format("{}: column {} is read as text. To parse it, {}declare it as {}.",
                                     text.input.name(), column.name,
                                     text.options.adapts ? "use import and " : "", declarations));
    } else if (typed * 2 > filled) {
      const std::string culprit = first_text(text, rows_begin, width, column.position);
      if (culprit.empty()) continue;
      text.services.warn(fmt::format("{0} makes column {1} text. If that is meant, declare it as {1}:string.",
                                     culprit, column.name));
    }
  }
}

}  // namespace spl
