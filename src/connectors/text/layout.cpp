#include "connectors/text/layout.h"

#include "connectors/text/items.h"
#include "connectors/text/row_parser.h"
#include "connectors/title_rows.h"
#include "data/value_text.h"

namespace spl {
namespace {

constexpr size_t kSampleBytes = size_t{256} << 10;

// The first rows that are not blank, as one dialect splits them.
struct Reading {
  Reading(std::string_view sample, bool is_whole, TextReadOptions tried) : options(std::move(tried)) {
    const Dialect dialect(options);
    RowParser parser(dialect, sample);
    for (ParsedItems items; !parser.at_end() && rows.size() < kRowsBelowTitle; items.keep_first(0)) {
      const size_t start = parser.offset();
      const RowParser::Outcome outcome = parser.parse_row(items);
      if (!outcome.ended && !is_whole) break;
      faults += outcome.fault != RowParser::Fault::None ? 1 : 0;
      const ItemColumn cells{items.text.data(), items.starts.data(), 1, true, options.csv};
      RowOutline row;
      for (size_t i = 0; i < items.size(); ++i)
        row.add(parse_number(cells[i].text) || parse_temporal(cells[i].text), cells[i].text.empty());
      if (row.extent == 0) continue;
      rows.push_back(row);
      starts.push_back(start);
    }
    title = options.header ? title_rows(rows) : 0;
    width = rows.empty() ? 0 : rows[title].width;
    misfits = faults + title;
    for (size_t row = title; row < rows.size(); ++row) misfits += rows[row].width != width ? 1 : 0;
  }

  TextReadOptions options;
  std::vector<RowOutline> rows;
  std::vector<size_t> starts;
  size_t title = 0;
  size_t width = 0;
  size_t faults = 0;
  size_t misfits = 0;
};

}  // namespace

void adapt_to_layout(Services& services, TextInput& input, TextReadOptions& options) {
  std::string start(std::min<uint64_t>(input.size(), kSampleBytes), '\0');
  input.read(0, start);
  const bool is_whole = start.size() == input.size();
  std::string_view sample = start;
  // Excel's own way to name the separator.
  if (sample.starts_with("sep=") && sample.find_first_of("\r\n") == 5) {
    if (options.finds_separator) options.separator = sample.substr(4, 1);
    options.finds_separator = false;
    sample.remove_prefix(sample.substr(5).starts_with("\r\n") ? 7 : 6);
  }
  const auto reading = [&](std::string separator) {
    TextReadOptions tried = options;
    tried.separator = std::move(separator);
    tried.csv = true;
    Reading quoted(sample, is_whole, tried);
    tried.csv = false;
    // Quotes often mean nothing between tabs or bars.
    const bool needs_quotes = tried.separator == "," || tried.separator == ";";
    return quoted.faults == 0 || needs_quotes ? quoted : Reading(sample, is_whole, tried);
  };
  Reading best = reading(options.separator);
  // Commas stand in names and numbers, as in "Price, EUR;Weight, kg", far more often than these two do.
  for (const char* other : {"\t", ";"}) {
    if (!options.finds_separator || !options.header || best.options.separator != "," || best.rows.size() < 2)
      break;
    if (Reading next = reading(other); next.options.csv && next.width > 1 && next.misfits == 0)
      best = std::move(next);
  }
  for (const char* other : {",", "\t", ";", "|"}) {
    if (!options.finds_separator || (best.width > 1 && best.misfits == 0)) break;
    Reading next = reading(other);
    // One column of texts such as "Smith; Jo" would pass for a title over two columns.
    if (best.width == 1 && next.width == 2 && next.title > 0 &&
        std::ranges::none_of(next.rows, &RowOutline::has_figures))
      continue;
    if (next.width > 1 &&
        (next.misfits < best.misfits || (best.width <= 1 && next.misfits * 2 < next.rows.size())))
      best = std::move(next);
  }
  const size_t skipped =
      start.size() - sample.size() + (options.header && !best.rows.empty() ? best.starts[best.title] : 0);
  if (best.title > 0) services.warn(title_warning(input.place(skipped)));
  input.skip(skipped);
  options = std::move(best.options);
}

}  // namespace spl
