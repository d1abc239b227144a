#include "library/sql/lexer.h"

#include <array>

#include "data/text_scanner.h"

namespace spl::sql {
namespace {

constexpr size_t kNone = std::string_view::npos;

// These cannot be a name without quotes, since one could then be taken for an alias.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"all",   "and",   "as",     "between", "case",  "cross",   "distinct", "else",      "end",  "except",
     "from",  "full",  "group",  "having",  "ilike", "in",      "inner",    "intersect", "into", "is",
     "join",  "left",  "like",   "limit",   "minus", "natural", "not",      "offset",    "on",   "or",
     "order", "right", "select", "then",    "union", "using",   "when",     "where",     "with", "over"});

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

// The bytes of a blank at the start. Text that was copied from a page has blanks that do not break, or wide
// ones.
size_t blank_size(std::string_view text) {
  return text.starts_with("\u00A0") ? 2 : text.starts_with("\u3000") ? 3 : is_blank(text[0]) ? 1 : 0;
}

// Where the run of characters that `belongs` takes ends. No blank is one of them.
template <class Belongs>
size_t end_of_run(std::string_view sql, size_t at, Belongs belongs) {
  while (at < sql.size() && blank_size(sql.substr(at)) == 0 && belongs(sql[at])) ++at;
  return at;
}

Span span_of(size_t begin, size_t end) { return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)}; }

}  // namespace

bool Lexer::spells(const Token& token, std::string_view word) {
  return (token.kind == Token::Kind::Word || token.kind == Token::Kind::Mark) &&
         equal_ignoring_case(token.text, word);
}

size_t Lexer::after_blanks(size_t at) const {
  while (at < sql_.size()) {
    const std::string_view closing = sql_.substr(at, 2) == "/*"   ? "*/"
                                     : sql_.substr(at, 2) == "--" ? "\n"
                                                                  : "";
    const size_t blank = blank_size(sql_.substr(at));
    if (closing.empty() && blank == 0) break;
    const size_t end = closing.empty() ? at + blank : sql_.find(closing, at + 2);
    at = end == kNone ? sql_.size() : end + closing.size();
  }
  return at;
}

size_t Lexer::after_quotation(size_t at, std::string& text) const {
  const char mark = sql_[at] == '[' ? ']' : sql_[at];
  for (size_t i = at + 1; i < sql_.size(); ++i) {
    if (sql_[i] == mark && (++i == sql_.size() || sql_[i] != mark)) return i;
    text += sql_[i];
  }
  throw SqlError("this quote is not closed", "Double a quote inside quotes.", span_of(at, at + 1));
}

size_t Lexer::after_brackets(size_t at) const {
  int depth = 0;
  for (size_t i = at; i < sql_.size(); ++i) {
    const char c = sql_[i];
    depth += c == '{' || c == '(' ? 1 : c == '}' || c == ')' ? -1 : 0;
    if (depth == 0) return i + 1;
    while ((c == '"' || c == '\'') && ++i < sql_.size() && sql_[i] != c) i += sql_[i] == '\\' ? 1 : 0;
  }
  throw SqlError("this bracket is not closed", "", span_of(at, at + 1));
}

// Letters too, so that 2x is no number with an alias.
size_t Lexer::after_number(size_t at) const {
  for (; at < sql_.size() && blank_size(sql_.substr(at)) == 0; ++at) {
    const char c = sql_[at];
    const bool is_sign = (c == '+' || c == '-') && (sql_[at - 1] | 0x20) == 'e';
    if (!is_digit(c) && !is_letter(c) && c != '.' && !is_sign) break;
  }
  return at;
}

Token Lexer::token_at(size_t at) const {
  using Kind = Token::Kind;
  at = after_blanks(at);
  if (at == sql_.size()) return {Kind::End, "", span_of(at, at)};
  const auto token = [&](Kind kind, size_t end, size_t lead = 0, size_t tail = 0) {
    return Token{kind, std::string(sql_.substr(at + lead, end - at - lead - tail)), span_of(at, end)};
  };
  const auto after = [&](auto belongs) { return end_of_run(sql_, at + 1, belongs); };
  const char first = sql_[at];
  const std::string_view pair = sql_.substr(at, 2);
  if (is_letter(first))
    return token(Kind::Word, after([](char c) { return is_letter(c) || is_digit(c) || c == '@'; }));
  if (is_digit(first) || (first == '.' && is_digit(pair.back())))
    return token(Kind::Number, after_number(at));
  if (first == '?') return token(Kind::Parameter, after(is_digit), 1);
  if (first == '{') return token(Kind::Spl, after_brackets(at), 1, 1);
  if (std::string_view("'\"`[").find(first) != kNone) {
    Token quoted{first == '\'' ? Kind::Text : Kind::QuotedName};
    quoted.span = span_of(at, after_quotation(at, quoted.text));
    return quoted;
  }
  const bool is_pair =
      pair == "<=" || pair == ">=" || pair == "<>" || pair == "!=" || pair == "==" || pair == "||";
  return token(Kind::Mark, at + (is_pair ? 2 : 1));
}

void Lexer::skip_to(size_t at) {
  end_ = static_cast<uint32_t>(at);
  next_ = token_at(at);
}

Token Lexer::take() {
  Token taken = next_;
  skip_to(taken.span.end);
  return taken;
}

void Lexer::expect(std::string_view word) {
  if (!take(word)) fail_expecting(word);
}

bool Lexer::is_at_name() const {
  return next_.kind == Token::Kind::QuotedName ||
         (next_.kind == Token::Kind::Word &&
          std::ranges::none_of(kReserved, [&](auto word) { return is_at(word); }));
}

std::string Lexer::take_name() {
  if (!is_at_name() && next_.kind != Token::Kind::Text) fail_expecting("a name");
  return take().text;
}

std::string Lexer::take_file_name() {
  if (next_.kind == Token::Kind::Text || next_.kind == Token::Kind::QuotedName) return take().text;
  const size_t begin = next_.span.begin;
  const size_t end = end_of_run(sql_, begin, [](char c) { return c != ',' && c != ')' && c != ';'; });
  if (end == begin) fail_expecting("a file's name");
  skip_to(end);
  return std::string(sql_.substr(begin, end - begin));
}

std::string Lexer::take_enclosed() {
  const uint32_t begin = next_.span.begin;
  skip_to(after_brackets(begin));
  return std::string(text_of({begin + 1, end_ - 1}));
}

void Lexer::fail_expecting(std::string_view what) const {
  if (next_.kind == Token::Kind::End)
    throw SqlError(fmt::format("the statement ends before {}", what), "", next_.span);
  const bool is_keyword = next_.kind == Token::Kind::Word && !is_at_name();
  throw SqlError(fmt::format("expected {}, not {}", what, text_of(next_.span)),
                 is_keyword ? "If that is a name, put it in double quotes." : "", next_.span);
}

}  // namespace spl::sql
