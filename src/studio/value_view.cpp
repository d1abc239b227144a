#include "studio/value_view.h"

#include <cmath>

#include "base/utf8.h"
#include "data/value_text.h"
#include "exec/fetch.h"

namespace spl::studio {
namespace {

constexpr size_t kLongestInCell = 300;  // In characters.
constexpr size_t kLongestAlone = 1'000'000;
constexpr size_t kMostCellsOnPage = 200'000;
constexpr size_t kMostPeeked = 1'000'000;

std::string cut(std::string text, size_t most) {
  const size_t size = utf8_offset(text, most);
  return size < text.size() ? text.substr(0, size) + "…" : text;
}

std::string counted(size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

// The fields, if every member is null or a record that has just these.
const Schema* common_fields(const Sequence& sequence) {
  constexpr size_t kMostCompared = 100'000;
  const Column& members = sequence.members();
  if (members.holds_records()) return &members.store().schema();
  const Schema* schema = sequence.schema();
  if (schema == nullptr || members.size() > kMostCompared) return nullptr;
  for (size_t row = 0; row < members.size(); ++row) {
    const Value member = members.get(row);
    const bool fits =
        member.is(Type::Record) && member.as_record().store->schema().names() == schema->names();
    if (!fits && !member.is_null()) return nullptr;
  }
  return schema;
}

// SPL turns to an exponent at ten million, which makes a column of amounts hard to compare.
std::string plain_double(const Value& value) {
  const double size = std::abs(value.as_double());
  if (!(size >= 1e7 && size < 1e15)) return to_text(value);
  const std::string text = fmt::format("{}", value.as_double());
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string summary(const Value& value, int depth = 0);

std::string record_summary(Record record, int depth) {
  constexpr size_t kMostShown = 3;
  if (depth > 0) return "{…}";
  const Schema& schema = record.store->schema();
  std::string text = "{";
  for (size_t field = 0; field < std::min(schema.size(), kMostShown); ++field) {
    text += fmt::format("{}{}: {}", field > 0 ? ", " : "", schema.name(field),
                        summary(field_of(record, field), 1));
  }
  return text + (schema.size() > kMostShown ? ", …}" : "}");
}

std::string sequence_summary(const Sequence& sequence, int depth) {
  constexpr size_t kMostShown = 6;
  if (sequence.schema() != nullptr) return counted(sequence.size(), "row");
  if (sequence.size() > 0 && sequence.get(0).is(Type::Sequence)) return counted(sequence.size(), "group");
  if (sequence.size() > kMostShown || depth > 0) return counted(sequence.size(), "member");
  std::string text = "[";
  for (size_t row = 0; row < sequence.size(); ++row)
    text += (row > 0 ? ", " : "") + summary(sequence.get(row), 1);
  return text + "]";
}

std::string summary(const Value& value, int depth) {
  switch (value.type()) {
    case Type::Null: return "null";
    case Type::Record: return record_summary(value.as_record(), depth);
    case Type::Sequence: return sequence_summary(value.as_sequence(), depth);
    // Cut well past what is shown, so that a password at the edge is still found.
    case Type::String: return std::string(value.as_text().substr(0, 16 * kLongestInCell));
    case Type::Double: return plain_double(value);
    default: return to_text(value);
  }
}

std::string_view type_of(const Value& value) {
  if (value.as_object<Cursor>() != nullptr) return "cursor";
  return value.is(Type::Sequence) && value.as_sequence().schema() != nullptr ? "table"
                                                                             : type_word(value.type());
}

const Schema* fields_of(const Value& value) {
  if (const Cursor* cursor = value.as_object<Cursor>()) return cursor->shape().schema.get();
  if (value.is(Type::Record)) return &value.as_record().store->schema();
  if (!value.is(Type::Sequence)) return nullptr;
  const Sequence& sequence = value.as_sequence();
  const bool has_groups = sequence.size() > 0 && sequence.get(0).is(Type::Sequence);
  return has_groups ? sequence.get(0).as_sequence().schema() : sequence.schema();
}

// A sequence has a row for each member, and a record one for each field.
class Rows {
 public:
  explicit Rows(const Value& value)
      : value_(value), fields_(value.is(Type::Sequence) ? common_fields(value.as_sequence()) : nullptr) {}

  [[nodiscard]] const Schema* fields() const { return fields_; }
  [[nodiscard]] size_t size() const {
    return value_.is(Type::Record)     ? value_.as_record().store->schema().size()
           : value_.is(Type::Sequence) ? value_.as_sequence().size()
                                       : 0;
  }
  [[nodiscard]] size_t columns() const {
    return fields_ != nullptr ? fields_->size() : value_.is(Type::Record) ? 2 : 1;
  }

  [[nodiscard]] Value member(size_t row) const {
    if (row >= size()) fail("the value has changed, and has no row {} now", row + 1);
    return value_.is(Type::Record) ? field_of(value_.as_record(), row) : value_.as_sequence().get(row);
  }
  [[nodiscard]] Value at(size_t row, size_t column) const {
    Value whole = member(row);
    if (column >= columns()) fail("the value has changed, and has no column {} now", column + 1);
    if (value_.is(Type::Record) && column == 0) return Value(value_.as_record().store->schema().name(row));
    return fields_ != nullptr && !whole.is_null() ? field_of(whole.as_record(), column) : whole;
  }

  [[nodiscard]] Json headings() const {
    const auto heading = [](std::string_view name, bool is_key = false) {
      return Json::object({{"name", name}, {"isKey", is_key}});
    };
    if (value_.is(Type::Record)) return Json::list({heading("Field"), heading("Value")});
    if (fields_ == nullptr) return Json::list({heading("Member")});
    Json headings = Json::list();
    for (size_t field = 0; field < fields_->size(); ++field)
      headings.push_back(heading(fields_->name(field), std::ranges::count(fields_->key(), field) > 0));
    return headings;
  }

 private:
  const Value& value_;
  const Schema* fields_;
};

// A cursor of the same rows that can be read with no effect on this one, if there is such.
Ref<Cursor> copy_of(const Cursor& cursor) {
  Steps steps;
  cursor.list_references([&](Counted* held) {
    if (auto* step = dynamic_cast<Step*>(held)) steps.emplace_back(step);
  });
  if (!cursor.is_shareable() || !std::ranges::all_of(steps, &Step::is_repeatable)) return nullptr;
  std::shared_ptr<Feed> feed = cursor.feed()->again({});
  if (!feed) return nullptr;
  Ref<Cursor> copy = make<Cursor>(cursor.workspace, std::move(feed));
  for (const Ref<Step>& step : steps) copy->attach(step);
  return copy;
}

}  // namespace

Value peek(const Value& value, size_t count) {
  Cursor* cursor = value.as_object<Cursor>();
  if (cursor == nullptr) fail("the value has changed, and is no cursor now");
  cursor->require_unused();
  const Ref<Cursor> copy = copy_of(*cursor);
  Value rows = fetch_rows(copy ? *copy : *cursor, std::min(count, kMostPeeked), true);
  if (!rows.is_null()) return rows;
  return cursor->shape().schema ? table_of(make<Store>(cursor->shape().schema, 0)) : sequence_of({});
}

std::string_view type_word(Type type) {
  switch (type) {
    case Type::Null: return "null";
    case Type::Bool: return "bool";
    case Type::Int: return "int";
    case Type::Long: return "long";
    case Type::Double: return "double";
    case Type::Decimal: return "decimal";
    case Type::Date: return "date";
    case Type::Time: return "time";
    case Type::DateTime: return "datetime";
    case Type::String: return "text";
    case Type::Record: return "record";
    case Type::Sequence: return "sequence";
    case Type::Object:
    case Type::Mixed: break;
  }
  return "object";
}

Value drill(Value value, const Json& path) {
  for (const Json& step : path.items()) {
    if (!step["peek"].is_null()) {
      value = peek(value, step["peek"].count());
    } else {
      const size_t row = step["row"].count();
      value =
          step["column"].is_null() ? Rows(value).member(row) : Rows(value).at(row, step["column"].count());
    }
  }
  return value;
}

Json ValueView::cell(const Value& value) const {
  return Json::list({type_of(value), cut(secrets_.hide(summary(value)), kLongestInCell)});
}

Json ValueView::outline(const Value& value) const {
  constexpr size_t kLongest = 80;
  const Schema* fields = fields_of(value);
  return Json::object({{"type", type_of(value)},
                       {"text", cut(secrets_.hide(summary(value)), kLongest)},
                       {"fields", fields != nullptr ? Json(fields->name_texts()) : Json::list()}});
}

Json ValueView::page(const Value& value, const Json& request) const {
  if (const Cursor* cursor = value.as_object<Cursor>()) {
    Json page = outline(value);
    try {
      cursor->require_unused();
      page.add("canCopy", bool(copy_of(*cursor)));
    } catch (const Error& error) {
      page.add("spent", error.cause);
    }
    return page;
  }
  if (!value.is(Type::Sequence) && !value.is(Type::Record)) {
    const std::string text =
        value.is(Type::String) ? std::string(value.as_text().substr(0, 5 * kLongestAlone)) : summary(value);
    return Json::object({{"type", type_of(value)}, {"text", cut(secrets_.hide(text), kLongestAlone)}});
  }
  const Rows rows(value);
  std::vector<size_t> columns;
  for (const Json& column : request["columns"].items()) columns.push_back(column.count());
  for (size_t column = 0; request["columns"].is_null() && column < rows.columns(); ++column)
    columns.push_back(column);
  const size_t count =
      std::min(request["count"].count(), kMostCellsOnPage / std::max<size_t>(columns.size(), 1));
  const size_t step = std::max<size_t>(request["step"].count(), 1);
  Json lines = Json::list();
  for (size_t row = request["first"].count(); row < rows.size() && lines.items().size() < count;
       row += step) {
    Json line = Json::list();
    for (const size_t column : columns) line.push_back(cell(rows.at(row, column)));
    lines.push_back(std::move(line));
  }
  const bool is_list = value.is(Type::Sequence) && rows.fields() == nullptr;
  Json page = Json::object({{"type", is_list ? "sequence" : type_of(value)},
                            {"text", ""},
                            {"size", rows.size()},
                            {"columns", rows.headings()}});
  page.add("rows", std::move(lines));
  return page;
}

}  // namespace spl::studio
