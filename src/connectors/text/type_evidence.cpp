#include "connectors/text/type_evidence.h"

#include "connectors/text/conventions.h"
#include "connectors/text/quick_parse.h"
#include "data/json_text.h"
#include "data/value_text.h"

namespace spl {
namespace {

constexpr uint32_t bit(Type type) { return uint32_t{1} << static_cast<int>(type); }

constexpr uint32_t kEmptyText = uint32_t{1} << 30;
constexpr uint32_t kBeyondDouble = uint32_t{1} << 31;  // A long that a double might round.
constexpr uint32_t kIntegers = bit(Type::Int) | bit(Type::Long) | kBeyondDouble;
constexpr uint32_t kNumbers = kIntegers | bit(Type::Double) | bit(Type::Decimal);

// Whether a number with a point has more digits than any double needs.
bool is_beyond_double(std::string_view digits) {
  constexpr size_t kMostDigits = 17;
  if (digits.size() <= kMostDigits + 1 || digits.find_first_not_of("0123456789.") != std::string_view::npos)
    return false;
  digits.remove_prefix(std::min(digits.find_first_not_of("0."), digits.size()));
  digits = digits.substr(0, digits.find_last_not_of("0.") + 1);
  return digits.size() - static_cast<size_t>(std::ranges::count(digits, '.')) > kMostDigits;
}

std::optional<Value> parse_plain_number(std::string_view text) {
  constexpr size_t kShortestTelephoneNumber = 8;
  const std::string_view digits = text.substr(text[0] == '-' || text[0] == '+' ? 1 : 0);
  const bool is_code =
      (digits.size() > 1 && digits[0] == '0' && (is_digit(digits[1]) || (digits[1] | 0x20) == 'x')) ||
      (text[0] == '+' && digits.size() >= kShortestTelephoneNumber && std::ranges::all_of(digits, is_digit));
  if (is_code || text.ends_with('L') || text == "NaN") return std::nullopt;
  std::optional<Value> number = parse_number(text);
  if (!number || !number->is(Type::Double) || !is_beyond_double(digits) || text.size() > Decimal::kMostDigits)
    return number;
  const std::optional<Decimal> exact = Decimal::parse(text);
  return exact ? Value(*exact) : number;
}

std::optional<Value> parse_nested(std::string_view text) {
  if (text[0] != '[' && text[0] != '{') return std::nullopt;
  try {
    return parse_lenient_json(text);
  } catch (const Error&) {
    return std::nullopt;  // What nests too deeply to parse is still good text.
  }
}

// Only items that the quick parser for `T` declines can tell anything new.
template <class T>
size_t skip_known(ItemColumn items, size_t row, size_t rows) {
  T value{};
  while (row < rows && quick::parse(items[row].text, value)) ++row;
  return row;
}

size_t skip_known(Type type, ItemColumn items, size_t row, size_t rows) {
  switch (type) {
    case Type::Int:
    case Type::Long: return skip_known<int32_t>(items, row, rows);
    case Type::Double: return skip_known<double>(items, row, rows);
    case Type::Date: return skip_known<Date>(items, row, rows);
    case Type::Time: return skip_known<Time>(items, row, rows);
    case Type::DateTime: return skip_known<DateTime>(items, row, rows);
    case Type::String: return rows;
    default:
      while (row < rows && items[row].text.empty() && !items[row].quoted) ++row;
      return row;
  }
}

}  // namespace

Value inferred_value(Item item) {
  const std::string_view text = item.quoted ? item.text : trimmed(item.text);
  if (!item.quoted && (text.empty() || is_null_word(text))) return {};
  if (text.empty()) return Value(text);
  if (int64_t number = 0; quick::parse(text, number)) return Value::narrowest(number);
  if (text == "true" || text == "false") return Value(text == "true");
  if (const std::optional<Value> number = parse_plain_number(text)) return *number;
  if (const std::optional<Value> moment = parse_temporal(text)) return *moment;
  if (const std::optional<Value> nested = item.quoted ? std::nullopt : parse_nested(text)) return *nested;
  return Value(item.unescaped());
}

void TypeEvidence::add(const Value& value) {
  constexpr int64_t kLargestExact = int64_t{1} << 53;
  if (value.is_null()) return;
  kinds_ |= value.is(Type::String) && trimmed(value.as_text()).empty() ? kEmptyText : bit(value.type());
  if (value.is(Type::Long) && (value.as_integer() > kLargestExact || value.as_integer() < -kLargestExact)) {
    kinds_ |= kBeyondDouble;
  }
}

void TypeEvidence::add(ItemColumn items, size_t rows) {
  for (size_t row = 0; (row = skip_known(type(), items, row, rows)) < rows; ++row) {
    add(inferred_value(items[row]));
  }
}

void TypeEvidence::add_agreeing(ItemColumn items, size_t rows) {
  for (size_t row = 0; (row = skip_known(type(), items, row, rows)) < rows; ++row) {
    TypeEvidence more = *this;
    more.add(inferred_value(items[row]));
    if (type() == Type::Null || more.type() != Type::String) *this = more;
  }
}

Type TypeEvidence::type() const {
  const auto only = [&](uint32_t kinds) { return (kinds_ & ~(kinds | kEmptyText)) == 0; };
  for (const Type type : {Type::Null, Type::Int, Type::Bool, Type::Date, Type::Time}) {
    if (only(bit(type))) return type;
  }
  if (only(kIntegers)) return Type::Long;
  if (only(bit(Type::Int) | bit(Type::Long) | bit(Type::Double))) return Type::Double;
  if (only(kNumbers)) return Type::Decimal;
  if (only(bit(Type::Date) | bit(Type::DateTime))) return Type::DateTime;
  return only(bit(Type::Sequence) | bit(Type::Record)) ? Type::Mixed : Type::String;
}

bool TypeEvidence::saw_empty_text() const { return (kinds_ & kEmptyText) != 0; }

}  // namespace spl
