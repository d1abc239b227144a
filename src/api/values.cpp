// The C API's ways to make and to read values.
#include "api/handles.h"
#include "data/blob.h"
#include "data/mirror.h"
#include "data/value_text.h"
#include "exec/cursor.h"
#include "expr/field_list.h"

using namespace spl;
using namespace spl::api;

namespace {

[[noreturn]] void fail_misfit(std::string_view wanted, const spl_value& found) {
  throw UsageError(fmt::format("expected {}, not {}", wanted, describe(found.value())));
}

int64_t within(int64_t number, int64_t least, int64_t most, std::string_view what) {
  if (number < least || number > most)
    throw UsageError(fmt::format("{} is out of range for {}", number, what));
  return number;
}

Value integer_value(spl_type type, int64_t number) {
  const auto narrow = [&](int64_t least, int64_t most, std::string_view what) {
    return static_cast<int32_t>(within(number, least, most, what));
  };
  switch (type) {
    case SPL_BOOL: return Value(number != 0);
    case SPL_INT: return Value(narrow(INT32_MIN, INT32_MAX, "an int"));
    case SPL_LONG: return Value(number);
    case SPL_DATE: return Value(Date{narrow(Date::kFirst, Date::kLast, "a date")});
    case SPL_TIME: return Value(Time{narrow(0, kMillisPerDay - 1, "a time")});
    case SPL_DATETIME:
      return Value(DateTime{
          within(number, Date::kFirst * kMillisPerDay, (Date::kLast + 1) * kMillisPerDay - 1, "a datetime")});
    default: throw UsageError("no integer stands for a value of this type");
  }
}

Value bytes_value(spl_type type, const char* bytes, size_t size) {
  if (size >= TextHeap::kLongestText) throw UsageError("text or a blob must be shorter than 2 GB");
  if (type == SPL_BLOB) return blob_of(bytes_at(bytes, size));
  const std::string_view text = text_at(bytes, size);
  if (type == SPL_TEXT) return Value(text);
  if (type != SPL_DECIMAL) throw UsageError("no bytes stand for a value of this type");
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number) throw UsageError(fmt::format("{} is no decimal", describe(Value(text))));
  return Value(*number);
}

Value twin_of(const spl_value* value, HostValue::Keeper& keeper) {
  return value != nullptr ? value->held().given_to(keeper.cycles) : Value();
}

const Column& members_in(const spl_value* value) {
  if (!given(value).value().is(Type::Sequence)) fail_misfit("a sequence", *value);
  return value->value().as_sequence().members();
}

void require_index(size_t index, size_t count) {
  if (index >= count)
    throw UsageError(fmt::format("index {} is out of range, as there are {}", index, count));
}

}  // namespace

spl_error* spl_new_integer(spl_type type, int64_t number, spl_value** value) {
  return giving(value, [&] { return HostValue{nullptr, integer_value(type, number)}; });
}

spl_error* spl_new_double(double number, spl_value** value) {
  return giving(value, [&] { return HostValue{nullptr, Value(number)}; });
}

spl_error* spl_new_bytes(spl_type type, const char* bytes, size_t size, spl_value** value) {
  return giving(value, [&] { return HostValue{nullptr, bytes_value(type, bytes, size)}; });
}

spl_error* spl_new_sequence(const spl_value* const* members, size_t count, spl_value** value) {
  return giving(value, [&] {
    const auto keeper = std::make_shared<HostValue::Keeper>();
    Column values;
    for (size_t i = 0; i < count; ++i) values.push_back(twin_of((&given(members))[i], *keeper));
    const HostValue sequence{keeper, sequence_of(values)};
    if (spl_value(sequence).schema() == nullptr || values.nulls()) return sequence;
    const Ref<Schema> schema = schema_of(values);
    return sequence.part(table_of(store_of(schema, fields_of(values, *schema), count)));
  });
}

spl_error* spl_new_record(const char* const* names, const spl_value* const* fields, size_t count,
                          spl_value** value) {
  return giving(value, [&] {
    const auto keeper = std::make_shared<HostValue::Keeper>();
    std::vector<Symbol> symbols;
    std::vector<Column> columns;
    for (size_t i = 0; i < count; ++i) {
      symbols.emplace_back(text_at((&given(names))[i]));
      columns.push_back(Column::constant(twin_of((&given(fields))[i], *keeper), 1));
    }
    return HostValue{keeper, Value(Record{store_of(make<Schema>(symbols), std::move(columns), 1).get(), 0})};
  });
}

spl_error* spl_value_share(const spl_value* value, spl_value** same) {
  if (value != nullptr && value->arrow_table()) return giving(same, [&] { return value->arrow_table(); });
  return giving(same, [&] { return given(value).held(); });
}

void spl_value_free(spl_value* value) { delete value; }

spl_type spl_value_type(const spl_value* value) {
  if (value == nullptr) return SPL_NULL;
  const spl_type of_sequence = value->schema() != nullptr ? SPL_TABLE : SPL_SEQUENCE;
  if (value->arrow_table() != nullptr) return of_sequence;
  switch (value->value().type()) {
    case Type::Bool: return SPL_BOOL;
    case Type::Int: return SPL_INT;
    case Type::Long: return SPL_LONG;
    case Type::Double: return SPL_DOUBLE;
    case Type::Decimal: return SPL_DECIMAL;
    case Type::Date: return SPL_DATE;
    case Type::Time: return SPL_TIME;
    case Type::DateTime: return SPL_DATETIME;
    case Type::String: return SPL_TEXT;
    case Type::Record: return SPL_RECORD;
    case Type::Sequence: return of_sequence;
    case Type::Object:
      if (value->value().as_object<Blob>() != nullptr) return SPL_BLOB;
      return value->value().as_object<Cursor>() != nullptr ? SPL_CURSOR : SPL_HANDLE;
    default: return SPL_NULL;
  }
}

spl_error* spl_value_integer(const spl_value* value, int64_t* number) {
  return guarded([&] {
    if (!is_integer_backed(given(value).value().type())) fail_misfit("an integer, date or time", *value);
    given(number) = value->value().as_integer();
  });
}

spl_error* spl_value_double(const spl_value* value, double* number) {
  return guarded([&] {
    if (!is_number(given(value).value().type())) fail_misfit("a number", *value);
    given(number) = value->value().to_double();
  });
}

spl_error* spl_value_bytes(const spl_value* value, const char** bytes, size_t* size) {
  return guarded([&] {
    const std::string_view text = given(value).text();
    const char*& place = given(bytes);
    given(size) = text.size();
    place = text.empty() ? "" : text.data();
  });
}

size_t spl_value_length(const spl_value* value) {
  if (value == nullptr) return 0;
  if (value->arrow_table() != nullptr) return value->arrow_table()->size();
  return value->value().is(Type::Sequence) ? value->value().as_sequence().size() : 0;
}

spl_error* spl_value_member(const spl_value* value, size_t index, spl_value** member) {
  return giving(member, [&] {
    require_index(index, members_in(value).size());
    return value->held().part(members_in(value).get(index));
  });
}

spl_error* spl_value_slice(const spl_value* value, size_t begin, size_t count, spl_value** members) {
  return giving(members, [&] {
    const Column& all = members_in(value);
    require_index(begin, all.size() + 1);
    const size_t size = std::min(count, all.size() - begin);
    const Schema* schema = size == 0 ? value->schema() : nullptr;
    return value->held().part(schema != nullptr ? table_of(make<Store>(make<Schema>(schema->names()), 0))
                                                : sequence_of(all.slice(begin, size)));
  });
}

size_t spl_value_field_count(const spl_value* value) {
  const Schema* schema = value != nullptr ? value->schema() : nullptr;
  return schema != nullptr ? schema->size() : 0;
}

const char* spl_value_field_name(const spl_value* value, size_t index) {
  return index < spl_value_field_count(value) ? value->schema()->name(index).c_str() : nullptr;
}

spl_error* spl_value_field(const spl_value* value, size_t index, spl_value** field) {
  return giving(field, [&] {
    const Schema* schema = given(value).schema();
    if (schema == nullptr) fail_misfit("a record or a table", *value);
    require_index(index, schema->size());
    if (value->value().is(Type::Record))
      return value->held().part(field_of(value->value().as_record(), index));
    const Column& records = members_in(value);
    return value->held().part(sequence_of(
        records.size() == 0 ? Column() : fields_of(records, Schema({schema->names()[index]}))[0]));
  });
}

spl_error* spl_cursor_fetch(spl_value* cursor, size_t count, spl_value** rows) {
  return giving(rows, [&] { return given(cursor).held().fetch(count); });
}
