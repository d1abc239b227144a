#include "library/scalars/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "base/utf8.h"
#include "data/text_scanner.h"

namespace spl {
namespace {

// PCRE2 counts steps for each starting place, so the places are tried a few at a time.
constexpr uint32_t kMostSteps = 10'000'000;
constexpr size_t kStartsAtOnce = 128;
// A step may read the whole text. A search that could read more than this from one place starts again,
// in a slower form that can be cancelled.
constexpr size_t kMostUnwatchedBytes = size_t{4} << 20;
constexpr size_t kMostUnwatchedSteps = 100'000;
constexpr size_t kLargestStack = size_t{64} << 20;

std::string message_for(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

size_t character_start(std::string_view text, size_t at) {
  while (at < text.size() && !starts_code_point(text[at])) ++at;
  return at;
}

pcre2_jit_stack* stack_of_thread(void* /*unused*/) {
  thread_local const std::unique_ptr<pcre2_jit_stack, void (*)(pcre2_jit_stack*)> stack(
      pcre2_jit_stack_create(32 << 10, kLargestStack, nullptr), pcre2_jit_stack_free);
  return stack.get();
}

using Code = std::unique_ptr<pcre2_code, void (*)(pcre2_code*)>;

Code compile(std::string_view pattern, uint32_t options) {
  int problem = 0;
  PCRE2_SIZE place = 0;
  Code code(pcre2_compile(bytes_of(pattern), pattern.size(), options, &problem, &place, nullptr),
            pcre2_code_free);
  if (!code) {
    throw Error(fmt::format("the regular expression is wrong at character {}: {}",
                            utf8_length(pattern.substr(0, place)) + 1, message_for(problem)),
                "In a string literal, write each backslash twice.");
  }
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);  // If that fails, it is interpreted.
  return code;
}

int stop_if_cancelled(pcre2_callout_block* /*unused*/, void* cancel) {
  try {
    static_cast<const CancelToken*>(cancel)->check();
    return 0;
  } catch (const Cancelled&) {
    return PCRE2_ERROR_CALLOUT;
  }
}

}  // namespace

struct Regex::Compiled {
  int search(std::string_view text, size_t from, const CancelToken& cancel) {
    const auto run = [&](const Code& form, size_t steps) {
      pcre2_set_match_limit(context.get(), static_cast<uint32_t>(steps));
      // Machine code needs none of the checks of pcre2_match, which cost as much as a short search.
      const auto by = [&](auto* matcher) {
        return matcher(form.get(), bytes_of(text), text.size(), from, 0, match.get(), context.get());
      };
      const int result = by(pcre2_jit_match);
      return result == PCRE2_ERROR_JIT_BADOPTION ? by(pcre2_match) : result;
    };
    pcre2_set_callout(context.get(), stop_if_cancelled, const_cast<CancelToken*>(&cancel));
    const int result =
        run(code, std::clamp<size_t>(kMostUnwatchedBytes / (text.size() + 1), 2, kMostUnwatchedSteps));
    if (result != PCRE2_ERROR_MATCHLIMIT) return result;
    if (!watched) watched = compile(pattern, options | PCRE2_AUTO_CALLOUT);
    return run(watched, kMostSteps);
  }

  std::string pattern;
  uint32_t options = 0;
  Code code{nullptr, pcre2_code_free};
  Code watched{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match{nullptr, pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context{
      pcre2_match_context_create(nullptr), pcre2_match_context_free};
  const PCRE2_SIZE* places = nullptr;
  uint32_t groups = 0;
};

Regex::Regex(std::string_view pattern, bool ignores_case, bool whole)
    : compiled_(std::make_unique<Compiled>()), whole_(whole) {
  const uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX | PCRE2_USE_OFFSET_LIMIT |
                           PCRE2_NEVER_BACKSLASH_C | (ignores_case ? PCRE2_CASELESS : 0) |
                           (whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
  compiled_->pattern = pattern;
  compiled_->options = options;
  compiled_->code = compile(pattern, options);
  const pcre2_code* code = compiled_->code.get();
  pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &compiled_->groups);
  compiled_->match.reset(pcre2_match_data_create_from_pattern(code, nullptr));
  if (!compiled_->match || !compiled_->context) throw std::bad_alloc();
  compiled_->places = pcre2_get_ovector_pointer(compiled_->match.get());
  pcre2_set_heap_limit(compiled_->context.get(), kLargestStack >> 10);
  pcre2_jit_stack_assign(compiled_->context.get(), stack_of_thread, nullptr);
}

Regex::~Regex() = default;

size_t Regex::group_count() const { return compiled_->groups; }
size_t Regex::begin() const { return compiled_->places[0]; }
size_t Regex::end() const { return compiled_->places[1]; }

std::optional<std::string_view> Regex::group(size_t number) const {
  const PCRE2_SIZE* place = compiled_->places + 2 * number;
  return place[0] != PCRE2_UNSET ? std::optional(text_.substr(place[0], place[1] - place[0])) : std::nullopt;
}

bool Regex::find(std::string_view text, const CancelToken& cancel) {
  text_ = text;
  return find_from(0, cancel);
}

bool Regex::find_next(const CancelToken& cancel) {
  return !whole_ && find_from(end() > begin() ? end() : character_start(text_, end() + 1), cancel);
}

bool Regex::find_from(size_t from, const CancelToken& cancel) {
  for (; from <= text_.size(); from = character_start(text_, from + kStartsAtOnce)) {
    cancel.check();
    pcre2_set_offset_limit(compiled_->context.get(), std::min(from + kStartsAtOnce, text_.size()));
    const int result = compiled_->search(text_, from, cancel);
    if (result > 0) return true;
    if (result != PCRE2_ERROR_NOMATCH) {
      cancel.check();
      throw Error(fmt::format("the regular expression takes too many steps ({})", message_for(result)),
                  "Avoid a repeat inside a repeat, such as (a+)+.");
    }
    if (whole_) break;
  }
  return false;
}

size_t Regex::take_group_number(std::string_view& reference) const {
  TextScanner in{reference};
  int number = -1;
  if (in.take('{')) {
    const std::string name(in.take_bytes(in.rest.find('}')));
    if (in.take('}')) number = pcre2_substring_number_from_name(compiled_->code.get(), bytes_of(name));
  } else {
    number = in.take_number(1, 1).value_or(-1);
    while (number > 0 && !in.rest.empty() && is_digit(in.rest[0]) &&
           std::cmp_less_equal(number * 10 + (in.rest[0] - '0'), group_count())) {
      number = number * 10 + in.take_number(1, 1).value_or(0);
    }
  }
  if (number < 0 || std::cmp_greater(number, group_count())) {
    throw Error("a $ in the replacement names no group", "For a dollar sign, put a backslash before it.");
  }
  reference = in.rest;
  return static_cast<size_t>(number);
}

void Regex::expand(std::string_view replacement, std::string& out) const {
  for (TextScanner in{replacement}; !in.rest.empty();) {
    if (in.take('$')) {
      out += group(take_group_number(in.rest)).value_or("");
    } else {
      in.take('\\');
      out += in.take_bytes(1);
    }
  }
}

}  // namespace spl
