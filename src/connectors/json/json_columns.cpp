#include "connectors/json/json_columns.h"

#include <algorithm>
#include <cmath>

#include "connectors/json/json_scanner.h"
#include "connectors/text/quick_parse.h"

namespace spl {
namespace {

constexpr uint32_t bit(Type type) { return uint32_t{1} << static_cast<int>(type); }
constexpr uint32_t kDated = bit(Type::Date) | bit(Type::DateTime);
constexpr size_t kDateLength = 10;

bool is_null(std::string_view text) { return text.empty() || text[0] == 'n'; }
std::string_view unquoted(std::string_view text) { return {text.data() + 1, text.size() - 2}; }
Value value_in(std::string_view text) {
  return is_null(text) ? Value() : JsonScanner(text.data()).take_value();
}

Type kind_of(std::string_view text, bool may_be_dated) {
  switch (text[0]) {
    case '"':
      if (Date date{}; may_be_dated && quick::parse(unquoted(text), date)) return Type::Date;
      if (!may_be_dated || !parse_timestamp(unquoted(text))) return Type::String;
      return unquoted(text).size() == kDateLength ? Type::Date : Type::DateTime;
    case '[':
    case '{': return Type::Mixed;
    case 't':
    case 'f': return Type::Bool;
    default:
      return std::ranges::all_of(text, [](char c) { return c <= '9' && c != '.'; }) ? Type::Int
                                                                                    : Type::Double;
  }
}

// Nothing if `parse` declines a value.
template <class T, class Parse>
std::optional<Column> flat(JsonTexts texts, Type type, Parse parse) {
  Array<T> values(texts.size());
  Mask nulls;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (is_null(texts[row])) [[unlikely]] {
      if (!nulls) nulls = Mask(texts.size(), 0);
      nulls[row] = 1;
      values[row] = {};
    } else if (!parse(texts[row], values[row])) {
      return std::nullopt;
    }
  }
  return Column::of(type, std::move(values), texts.size(), std::move(nulls));
}

std::optional<Column> integers(JsonTexts texts) {
  const auto parse = [](std::string_view text, int32_t& number) { return quick::parse(text, number); };
  if (std::optional<Column> narrow = flat<int32_t>(texts, Type::Int, parse)) return narrow;
  return flat<int64_t>(texts, Type::Long,
                       [](std::string_view text, int64_t& number) { return quick::parse(text, number); });
}

std::optional<Column> doubles(JsonTexts texts) {
  return flat<double>(texts, Type::Double, [](std::string_view text, double& number) {
    if (quick::parse(text, number)) return true;
    const Value value = value_in(text);
    if (!is_number(value.type())) return false;
    number = value.to_double();
    return value.is(Type::Double) || std::abs(number) < 0x1p53;
  });
}

std::optional<Column> strings(JsonTexts texts, Buffer& buffer) {
  Ref<TextHeap> heap = make<TextHeap>(Ref<Buffer>(&buffer));
  const auto* const first = reinterpret_cast<const char*>(buffer.begin());
  const char* begin = reinterpret_cast<const char*>(buffer.end());
  const char* end = first;
  for (const std::string_view text : texts) {
    if (!text.empty()) begin = std::min(begin, text.data()), end = text.end();
  }
  const bool may_escape =
      begin < end && std::memchr(begin, '\\', static_cast<size_t>(end - begin)) != nullptr;
  const std::optional<Column> views =
      flat<TextView>(texts, Type::String, [&](std::string_view text, TextView& view) {
        if (text[0] != '"') return false;
        const bool escapes = may_escape && text.find('\\') != std::string_view::npos;
        view = escapes ? heap->add(value_in(text).as_text()) : TextView::of(unquoted(text));
        return true;
      });
  if (!views) return std::nullopt;
  return Column::text(views->array<TextView>(), texts.size(), views->nulls(), std::move(heap));
}

DateTime moment_in(std::string_view text, const TimestampWarnings& warnings) {
  if (DateTime moment{}; text[0] == '"' && quick::parse(unquoted(text), moment)) return moment;
  const std::optional<Timestamp> timestamp = text[0] == '"' ? parse_timestamp(unquoted(text)) : std::nullopt;
  if (!timestamp) throw JsonFault{text.data(), "a date, as the first rows have"};
  warnings.note(*timestamp);
  return timestamp->moment;
}

std::optional<Column> typed(JsonTexts texts, Type type, Buffer& buffer, const TimestampWarnings& warnings) {
  switch (type) {
    case Type::Int: return integers(texts);
    case Type::Double: return doubles(texts);
    case Type::String: return strings(texts, buffer);
    case Type::Date:
      return flat<Date>(texts, type, [&](std::string_view text, Date& date) {
        if (text[0] == '"' && quick::parse(unquoted(text), date)) return true;
        date = moment_in(text, warnings).date();
        if (unquoted(text).size() != kDateLength)
          throw JsonFault{text.data(), "a date, as the first rows have"};
        return true;
      });
    case Type::DateTime:
      return flat<DateTime>(texts, type, [&](std::string_view text, DateTime& moment) {
        moment = moment_in(text, warnings);
        return true;
      });
    default: return std::nullopt;
  }
}

}  // namespace

void JsonKinds::add(JsonTexts texts) {
  for (const std::string_view text : texts) {
    if (!is_null(text)) kinds_ |= bit(kind_of(text, (kinds_ & ~kDated) == 0));
  }
}

Type JsonKinds::type() const {
  const auto only = [&](uint32_t kinds) { return (kinds_ & ~kinds) == 0; };
  for (const Type type : {Type::Null, Type::Int, Type::Date}) {
    if (only(bit(type))) return type;
  }
  if (only(bit(Type::Int) | bit(Type::Double))) return Type::Double;
  if (only(kDated)) return Type::DateTime;
  return only(kDated | bit(Type::String)) ? Type::String : Type::Mixed;
}

bool JsonKinds::has_numbers_and_text() const {
  return (kinds_ & (bit(Type::Int) | bit(Type::Double))) != 0 && (kinds_ & (kDated | bit(Type::String))) != 0;
}

Column json_column(JsonTexts texts, Type type, Buffer& buffer, const TimestampWarnings& warnings) {
  if (std::optional<Column> column = typed(texts, type, buffer, warnings)) return std::move(*column);
  Column values;
  for (const std::string_view text : texts) {
    // Only all the rows can tell whether it is a date or text.
    if (type == Type::Null && !is_null(text) && is_dated(kind_of(text, true)))
      throw JsonFault{text.data(), "null, as the first rows have"};
    values.push_back(value_in(text));
  }
  return values;
}

}  // namespace spl
