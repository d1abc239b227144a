#pragma once

#include <string>
#include <string_view>

namespace spl::syntax {

// As SPL spells a text, in double quotes, or a name, in single ones.
inline std::string literal(std::string_view text, char mark = '"') {
  std::string quoted(1, mark);
  for (const char c : text) {
    const size_t control = std::string_view("\n\r\t").find(c);
    if (control != std::string_view::npos || c == mark || c == '\\') quoted += '\\';
    quoted += control != std::string_view::npos ? "nrt"[control] : c;
  }
  return quoted + mark;
}

}  // namespace spl::syntax
