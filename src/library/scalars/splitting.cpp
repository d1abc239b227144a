// Cutting text into pieces: split and words.
#include "data/text_scanner.h"
#include "data/value_text.h"
#include "kernels/byte_places.h"
#include "library/scalars/characters.h"
#include "library/scalars/pieces.h"
#include "library/scalars/recent.h"
#include "library/scalars/regex.h"

namespace spl {
namespace {

class Splitter {
 public:
  Splitter(const Call& call, const Value& delimiter, const CancelToken& cancel)
      : call_(call),
        cancel_(cancel),
        delimiter_(!delimiter.is_null() ? require_text(delimiter)
                   : call.has('c')      ? ","
                                        : ""),
        trims_(call.has('t')) {
    if (call.has('r') && !delimiter_.empty()) regex_ = recent<Regex>(delimiter_, false, false);
  }

  // Requires: padded text.
  void split(Text text, Pieces& pieces) {
    if (trims_ && delimiter_.empty()) text = trimmed(text);
    if (text.empty() || (is_plain_ && split_plainly(text, pieces))) return;
    find_cuts(text);
    std::span<const Range> cuts = cuts_;
    if (!cuts.empty() && (call_.has('1') || call_.has('z')))
      cuts = call_.has('z') ? cuts.last(1) : cuts.first(1);
    const auto add = [&](Text piece) { pieces.add(trims_ ? trimmed(piece) : piece); };
    size_t done = 0;
    for (const Range cut : cuts) {
      add(text.substr(done, cut.begin - done));
      done = cut.end;
    }
    add(text.substr(done));
  }

 private:
  struct Range {
    size_t begin;
    size_t end;
  };

  // The usual case, with a bit for each byte. False if the text is long, or has quotes or brackets.
  bool split_plainly(Text text, Pieces& pieces) const {
    std::array<uint64_t, 8> words;
    if (text.size() > 64 * words.size() ||
        !kernels::mark_unenclosed(text.data(), text.size(), delimiter_[0], words.data())) {
      return false;
    }
    size_t done = 0;
    for (size_t first = 0; first < text.size(); first += 64) {
      for (uint64_t cuts = words[first / 64]; cuts != 0; cuts &= cuts - 1) {
        const size_t at = first + std::countr_zero(cuts);
        pieces.add_padded({text.data() + done, at - done});
        done = at + 1;
      }
    }
    pieces.add_padded({text.data() + done, text.size() - done});
    return true;
  }

  void find_cuts(Text text) {
    cuts_.clear();
    if (regex_) {
      for (bool found = regex_->find(text, cancel_); found; found = regex_->find_next(cancel_)) {
        if (regex_->end() > 0 && regex_->begin() < text.size())
          cuts_.push_back({regex_->begin(), regex_->end()});
      }
    } else if (!delimiter_.empty()) {
      find_delimiters(text);
    } else {
      for (size_t at = 1; at < text.size(); ++at) {
        if (!trims_ && starts_code_point(text[at])) cuts_.push_back({at, at});
        if (trims_ && is_blank(text[at]) && !is_blank(text[at - 1])) cuts_.push_back({at, at});
      }
    }
  }

  void find_delimiters(Text text) {
    find_enclosures(text);
    auto enclosure = enclosures_.begin();
    for (size_t at = padded_find(text, delimiter_); at != Text::npos;) {
      while (enclosure != enclosures_.end() && enclosure->end <= at) ++enclosure;
      const bool is_enclosed = enclosure != enclosures_.end() && enclosure->begin < at;
      if (!is_enclosed) cuts_.push_back({at, at + delimiter_.size()});
      at = padded_find(text, delimiter_, is_enclosed ? enclosure->end : at + delimiter_.size());
    }
  }

  // The outermost quotations and pairs of brackets. One that is never closed encloses nothing.
  void find_enclosures(Text text) {
    enclosures_.clear();
    open_.clear();
    if (call_.has('b') || delimiter_.find_first_of(kMarks) != Text::npos) return;
    for (size_t at = 0; at < text.size(); ++at) {
      if (!kIsMark[static_cast<unsigned char>(text[at])]) continue;
      const size_t mark = kMarks.find(text[at]);
      if (mark < 3) {
        open_.push_back(at);
      } else if (mark >= 6) {
        const size_t end = at > 0 && text[at - 1] == '\\' ? at + 1 : skip_quotation(text, at);
        enclosures_.push_back({at, end});
        at = end - 1;
      } else if (!open_.empty() && text[open_.back()] == kMarks[mark - 3]) {
        while (!enclosures_.empty() && enclosures_.back().begin > open_.back()) enclosures_.pop_back();
        enclosures_.push_back({open_.back(), at + 1});
        open_.pop_back();
      }
    }
  }

  static constexpr Text kMarks = "([{)]}\"'";
  static constexpr std::array<bool, 256> kIsMark = [] {
    std::array<bool, 256> table{};
    for (const char mark : kMarks) table[static_cast<unsigned char>(mark)] = true;
    return table;
  }();

  const Call& call_;
  const CancelToken& cancel_;
  Text delimiter_;
  bool trims_;
  bool is_plain_ = delimiter_.size() == 1 && !trims_ && !call_.has('r') && !call_.has('1') && !call_.has('z');
  std::shared_ptr<Regex> regex_;
  Vector<Range> cuts_;
  Vector<Range> enclosures_;
  Vector<size_t> open_;
};

Value parsed_pieces(const Column& texts) {
  Column values;
  for (size_t i = 0; i < texts.size(); ++i) values.push_back(parse_constant(texts.get(i).as_text()));
  return sequence_of(std::move(values));
}

// Under @p or @n.
Value split_further(const Arguments& in, Splitter& splitter) {
  const auto split = [&](Text text) {
    Pieces pieces;
    splitter.split(text, pieces);
    return in.has('p') ? parsed_pieces(pieces.column()) : sequence_of(pieces.column());
  };
  const PaddedText text(in[0]);
  if (!in.has('n')) return split(text);
  const bool splits_lines = !in[1].is_null() || in.has('c') || in.has('t');
  Column lines;
  for (TextScanner rest{text}; !rest.rest.empty(); rest.take('\n')) {
    Text line = rest.take_bytes(rest.rest.find('\n'));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(splits_lines ? split(line) : in.has('p') ? parse_constant(line) : Value(line));
  }
  return sequence_of(std::move(lines));
}

constexpr auto kSplit = [](const auto& in) {
  Splitter splitter(in.call, setting(in, 1), in.frame.services().cancel);
  if (in.has('p') || in.has('n'))
    return by_value(in, [&](const Arguments& row) { return split_further(row, splitter); });
  return cut(in, [&](Text text, Pieces& pieces) {
    splitter.split(text, pieces);
    return true;
  });
};

constexpr bool is_english(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

template <class Fits>
Text take_while(Text& rest, Fits fits) {
  const Text run = rest.substr(0, static_cast<size_t>(std::ranges::find_if_not(rest, fits) - rest.begin()));
  rest.remove_prefix(run.size());
  return run;
}

// The longest start of `rest` that is a number, a date or a time. Requires: it starts with a digit.
Text take_constant(Text& rest) {
  constexpr size_t kLongest = 40;
  size_t size = std::min({rest.find_first_not_of("0123456789.-: "), rest.size(), kLongest});
  const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  while (size > digits &&
         (!is_digit(rest[size - 1]) || parse_constant(rest.substr(0, size)).is(Type::String)))
    --size;
  const Text constant = rest.substr(0, std::max(size, digits));
  rest.remove_prefix(constant.size());
  return constant;
}

constexpr auto kWords = [](const auto& in) {
  const bool all = in.has('w');
  const bool numbers = all || in.has('a') || in.has('d');
  const bool words = all || in.has('a') || !in.has('d');
  return cut(in, [=, mixed = in.has('i'), constants = in.has('p')](Text rest, Pieces& pieces) {
    while (!rest.empty()) {
      if (is_english(rest[0])) {
        const Text word = take_while(rest, [=](char c) { return is_english(c) || (mixed && is_digit(c)); });
        if (words) pieces.add(word);
      } else if (is_digit(rest[0])) {
        const Text number = constants ? take_constant(rest) : take_while(rest, is_digit);
        if (numbers) pieces.add(number);
      } else if (const Text other = take_whole_character(rest); all) {
        pieces.add(other);
      }
    }
    return true;
  });
};

}  // namespace

void add_splitting(Library& library) {
  Signature split{
      .receiver = "s",
      .name = "split",
      .params = "d",
      .options = {{'c', "At commas."},
                  {'1', "At the first d only."},
                  {'z', "At the last d only."},
                  {'b', "Inside quotes and brackets too."},
                  {'t', "Trim the pieces; with no d, cut at runs of blanks."},
                  {'r', "d is a regular expression."},
                  {'p', "Read each piece as a constant cell is read."},
                  {'n', "Cut into lines first, and give a sequence for each."}},
      .doc =
          "The pieces of s between the delimiters d that lie outside quotes and brackets; with no d, its "
          "characters.",
      .example = {R"(="4,b,2.5".split@cp())", R"([4,"b",2.5])"}};
  library.add(typed(split, 1, kSplit));
  split.name = "array";
  split.doc = "An older name of split.";
  split.example = {R"(="a;b".array(";"))", R"(["a","b"])"};
  library.add(typed(split, 1, kSplit));
  library.add(typed({.receiver = "s",
                     .name = "words",
                     .options = {{'d', "The runs of digits in their place."},
                                 {'a', "The runs of digits too."},
                                 {'w', "Also each other character by itself."},
                                 {'i', "Digits that follow a letter belong to its word."},
                                 {'p', "Keep a number with a point, a date or a time in one piece."}},
                     .doc = "The runs of English letters in s.",
                     .example = {R"(="red, green; 3 blue".words())", R"(["red","green","blue"])"}},
                    kWords));
}

}  // namespace spl
