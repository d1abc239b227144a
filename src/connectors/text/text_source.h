// Reads delimited text as a stream of typed batches, in parallel.
#pragma once

#include <optional>

#include "base/services.h"
#include "data/stream.h"

namespace spl {

// One item of the list `F:type:format,...`.
struct TextField {
  std::string name;     // Empty if it is given by position.
  size_t position = 0;  // From 1, for `#2`.
  std::optional<Type> type;
  std::string format;
};

struct TextReadOptions {
  std::vector<TextField> fields;  // Empty for all of them.
  std::string separator = "\t";
  std::string charset;  // Empty for UTF-8. A byte-order mark outranks it.
  // Part `part` of `parts`, counted from 1 and cut at row ends.
  size_t part = 1;
  size_t parts = 1;
  bool header = false;           // @t
  bool csv = false;              // @c: quotes are read as RFC 4180 has them. The caller sets the separator.
  bool quoted = false;           // @q
  bool doubled_quotes = false;   // @o
  bool whole_lines = false;      // @s
  bool plain_values = false;     // @i: a single column gives its values, not records.
  bool keep_blanks = false;      // @k
  bool all_text = false;         // @f
  bool missing_is_null = false;  // @e
  bool drop_ragged = false;      // @n
  bool drop_misfits = false;     // @d
  bool strict = false;           // @v: what @n or @d would drop is an error.
  bool brackets = false;         // @p: a separator inside brackets or quotes is part of its item.
  bool single_quotes = false;    // @a: they quote too, where double quotes do.
  bool continued_lines = false;  // @l: a backslash at the end of a line joins the next to it.
  bool sequences = false;        // @w: each row, the first too, is a sequence of its items.
  // Types come from every row, as `import` needs, and not from a sample at the start.
  bool infer_from_all_rows = false;
  // With that, to spare a pass: the sample's types are tried first, and a reader may throw WrongGuess.
  bool guesses = false;
  // For T: quoting, any title, empty rows and other spellings of values are worked out.
  bool adapts = false;
  bool finds_separator = false;  // With `adapts`: `separator` is only the first to try.
};

// A row has overturned a type that the sample gave, so the rows that were read so far are void.
struct WrongGuess : std::exception {
  explicit WrongGuess(std::function<std::unique_ptr<Source>()> again) : settled(std::move(again)) {}
  // The same rows from their start, with types from all of them. It repeats no warning.
  std::function<std::unique_ptr<Source>()> settled;
};

// `path` may name a pipe. The rules are in docs/text-files.md.
std::unique_ptr<Source> open_text_source(Services& services, const std::string& path,
                                         TextReadOptions options);
// The same over a string, for `s.import`.
std::unique_ptr<Source> open_string_source(Services& services, std::string_view text,
                                           TextReadOptions options);

}  // namespace spl
