#include "library/scalars/characters.h"

#include <bit>
#include <clocale>
#include <cwctype>

#include "base/error.h"
#include "data/text_view.h"

namespace spl {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

// The process's own locale is left alone.
locale_t unicode_locale() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) fail("the system lacks the locale C.UTF-8, which tells letters beyond ASCII");
  return locale;
}

size_t encoded_size(char32_t character) {
  return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
}

void append_in_case(std::string_view text, LetterCase wanted, std::string& out) {
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t old = take_character(text);
    const char32_t changed = (wanted == LetterCase::Upper ? towupper_l : towlower_l)(old, unicode_locale());
    if (old == U'ß' && wanted == LetterCase::Upper) {
      out += "SS";
    } else if (changed == old ||
               (wanted == LetterCase::Folded && encoded_size(changed) != encoded_size(old))) {
      out += before.substr(0, before.size() - text.size());
    } else {
      append_character(changed, out);
    }
  }
}

// The characters of up to three bytes in upper or in lower case.
template <bool kIsUpper>
const std::vector<char16_t>& case_table() {
  static const std::vector<char16_t> table = [] {
    std::vector<char16_t> changed(0x10000);
    const locale_t locale = unicode_locale();
    for (char32_t old = 0; old < changed.size(); ++old) {
      const char32_t character = (kIsUpper ? towupper_l : towlower_l)(old, locale);
      const bool fits =
          old >= 0x80 && encoded_size(character) == encoded_size(old) && !(kIsUpper && old == U'ß');
      changed[old] = static_cast<char16_t>(fits ? character : 0);
    }
    return changed;
  }();
  return table;
}

// Changes the letters beyond ASCII in `out`, a copy of padded `text`. False if one is not in the table, or
// would change in size, or is not well formed.
bool change_in_place(std::string_view text, const char16_t* table, char* out) {
  for (size_t first = 0; first < text.size(); first += 64) {
    uint64_t leads = 0;
    for (size_t at = 0; at < 64 && first + at < text.size(); at += 8) {
      uint64_t word = 0;
      std::memcpy(&word, text.data() + first + at, sizeof word);
      leads |= (word & word << 1 & 0x8080'8080'8080'8080) * 0x0002'0408'1020'4081 >> 56 << at;
    }
    if (text.size() - first < 64) leads &= (uint64_t{1} << (text.size() - first)) - 1;
    for (; leads != 0; leads &= leads - 1) {
      const size_t at = first + std::countr_zero(leads);
      uint32_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      const auto ends_after = [&](size_t size) {
        return at + size < text.size() ? starts_code_point(text[at + size]) : at + size == text.size();
      };
      if ((bytes & 0xC0E0) == 0x80C0) {
        const char16_t changed = table[(bytes & 0x1F) << 6 | (bytes >> 8 & 0x3F)];
        if (changed == 0 || !ends_after(2)) return false;
        out[at] = static_cast<char>(0xC0 | changed >> 6);
        out[at + 1] = static_cast<char>(0x80 | (changed & 0x3F));
      } else {
        const char16_t changed = table[(bytes & 0x0F) << 12 | (bytes >> 2 & 0xFC0) | (bytes >> 16 & 0x3F)];
        if ((bytes & 0xC0'C0F0) != 0x80'80E0 || changed < 0x800 || !ends_after(3)) return false;
        out[at] = static_cast<char>(0xE0 | changed >> 12);
        out[at + 1] = static_cast<char>(0x80 | (changed >> 6 & 0x3F));
        out[at + 2] = static_cast<char>(0x80 | (changed & 0x3F));
      }
    }
  }
  return true;
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  char32_t character = lead & (0x7FU >> size);
  size_t taken = 1;
  for (; size > 0 && taken < text.size() && !starts_code_point(text[taken]); ++taken) {
    character = character << 6 | (static_cast<unsigned char>(text[taken]) & 0x3FU);
  }
  text.remove_prefix(taken);
  return size == 0 || (size == taken && size >= 2 && size <= 4) ? character : kReplacement;
}

void append_character(char32_t character, std::string& out) {
  const size_t size = encoded_size(character);
  out += static_cast<char>(size == 1 ? character : 0xFF00U >> size | character >> (6 * (size - 1)));
  for (size_t i = size - 1; i-- > 0;) out += static_cast<char>(0x80 | (character >> (6 * i) & 0x3F));
}

char32_t character_of(int64_t code) {
  if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
    fail("no character has the code {}", code);
  return static_cast<char32_t>(code);
}

bool is_letter(char32_t character) {
  return character < 0x80 ? (character | 0x20) - U'a' < 26 : iswalpha_l(character, unicode_locale()) != 0;
}

std::string_view in_case(std::string_view text, LetterCase wanted, std::string& room) {
  if (room.size() < text.size() + kernels::kTextOverrun) room.resize(text.size() + kernels::kTextOverrun);
  if (kernels::flip_ascii_letters(text.data(), text.size(), wanted == LetterCase::Upper ? 'a' : 'A',
                                  room.data()) ||
      change_in_place(text, (wanted == LetterCase::Upper ? case_table<true>() : case_table<false>()).data(),
                      room.data())) {
    return {room.data(), text.size()};
  }
  room.clear();
  append_in_case(text, wanted, room);
  room.append(kernels::kTextOverrun, '\0');
  return {room.data(), room.size() - kernels::kTextOverrun};
}

size_t skip_quotation(std::string_view text, size_t at) {
  if (text[at] != '"' && text[at] != '\'') return at + 1;
  for (size_t i = at + 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == text[at]) return i + 1;
  }
  return at + 1;
}

void require_text_size(double bytes) {
  if (bytes > TextHeap::kLongestText) fail("one text may have {} bytes at most", TextHeap::kLongestText);
}

}  // namespace spl
