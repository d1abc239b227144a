// Writing a job over its earlier text, so that the comments stay.
#include <map>
#include <utility>

#include "base/error.h"
#include "data/text_scanner.h"
#include "runtime/etl_job.h"

namespace spl {
namespace {

struct Line {
  std::string place;  // The table's heading, and then the key that the line sets or goes on with.
  std::string_view code;
  std::string_view comment;
};

size_t comment_start(std::string_view line) {
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (quote == 0 && line[at] == '#') return at;
    if (quote == '"' && line[at] == '\\') {
      ++at;
    } else if (quote == 0 ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
      quote = quote == 0 ? line[at] : '\0';
    }
  }
  return line.size();
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  std::string heading;
  std::string place;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t comment = comment_start(line);
    const std::string_view code = trimmed(line.substr(0, comment));
    if (code.starts_with('[')) place = heading = code;
    if (!code.empty() && std::isalpha(static_cast<unsigned char>(code[0])) != 0)
      place = heading + std::string(code.substr(0, code.find_first_of(" \t=")));
    lines.push_back({place, code, trimmed(line.substr(comment))});
  }
  return lines;
}

bool means(std::string_view text, const std::string& canonical) {
  try {
    return EtlJob::parse(text, "").text() == canonical;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string rewritten_job(std::string_view original, const EtlJob& job) {
  const std::string plain = job.text();
  if (means(original, plain)) return std::string(original);
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::string text(original.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  original.remove_prefix(text.size());
  const std::string_view line_end = original.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  struct Comments {
    std::string above;
    std::string beside;
  };
  std::map<std::string, Comments> comments;
  std::string waiting;
  for (const Line& line : lines_of(original)) {
    if (!line.code.empty()) comments[line.place].above += std::exchange(waiting, {});
    if (line.comment.empty()) continue;
    if (line.code.empty()) waiting += fmt::format("{}{}", line.comment, line_end);
    if (!line.code.empty()) comments[line.place].beside += fmt::format(" {}", line.comment);
  }
  for (const Line& line : lines_of(plain)) {
    const Comments own = line.code.empty() ? Comments() : comments[line.place];
    text += fmt::format("{}{}{}{}", own.above, line.code, own.beside, line_end);
  }
  return text + waiting;
}

}  // namespace spl
