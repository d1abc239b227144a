// A column that is inferred as text may be numbers or dates in another spelling, or with one stray word.
// We never guess at those, but we say what we saw.
#pragma once

#include "connectors/text/row_splitter.h"

namespace spl {

struct TextColumn {
  std::string name;
  size_t position;
};

// Such as 12, 1,234.5, 1234,5, $12, (7.5) or 7.5-.
bool is_decorated_number(std::string text);

// Warns of each column whose first rows look like something other than text.
void warn_of_doubtful_text(const DelimitedText& text, uint64_t rows_begin, size_t width,
                           const std::vector<TextColumn>& columns);

}  // namespace spl
