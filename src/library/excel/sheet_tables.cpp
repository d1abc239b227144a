#include "library/excel/sheet_tables.h"

#include <deque>

#include "connectors/text/type_doubts.h"
#include "connectors/title_rows.h"
#include "data/distinct_names.h"
#include "data/text_scanner.h"
#include "data/value_text.h"
#include "library/files/exporting.h"

namespace spl {
namespace {

// The rows that the options ask for. A blank one has no values.
class RowRange {
 public:
  RowRange(Workbook& book, size_t sheet, const SheetReadOptions& options)
      : options_(options), rows_(book.read(sheet, options.first_row)), next_(options.first_row) {
    if (options.last_row < 0) options_.last_row += book.extent(sheet).row;
    ahead_number_ = rows_(ahead_);
    if (options.skips_leading_blanks || options.has_header) next_ = ahead_number_;
  }

  bool next(CellValues& row) {
    if (options_.adapts) next_ = ahead_number_;
    if (ahead_number_ == 0 || next_ > options_.last_row) return false;
    row.clear();
    if (next_++ < ahead_number_) return true;
    std::swap(row, ahead_);
    ahead_number_ = rows_(ahead_);
    for (Value& value : row) {
      if (options_.trims && value.is(Type::String))
        value = trimmed(value.as_text()).empty() ? Value() : Value(trimmed(value.as_text()));
    }
    return true;
  }
  [[nodiscard]] uint32_t number() const { return next_ - 1; }

 private:
  SheetReadOptions options_;
  Workbook::Rows rows_;
  uint32_t next_;
  CellValues ahead_;
  uint32_t ahead_number_ = 0;
};

class SheetRecords {
 public:
  SheetRecords(Workbook& book, size_t sheet, const SheetReadOptions& options, Services& services)
      : range_(book, sheet, options), place_(book.place(sheet)), services_(services) {
    std::vector<RowOutline> outlines;
    std::vector<uint32_t> numbers;
    for (CellValues row; (!options.streams || ready_.size() < kRowsBelowTitle) && range_.next(row);) {
      if (outlines.size() < kRowsBelowTitle) {
        RowOutline& outline = outlines.emplace_back();
        for (const Value& value : row)
          outline.add(!value.is_null() && !value.is(Type::String), value.is_null());
        numbers.push_back(range_.number());
      }
      ready_.push_back(std::move(row));
    }
    if (const size_t title = options.adapts && options.has_header ? title_rows(outlines) : 0; title > 0) {
      services.warn(title_warning(fmt::format("{}, row {}", place_, numbers[title])));
      ready_.erase(ready_.begin(), ready_.begin() + static_cast<ptrdiff_t>(title));
    }
    first_column_ = options.adapts && !ready_.empty() ? kSheetColumns : 0;
    for (const CellValues& row : ready_) {
      end_column_ = std::max(end_column_, row.size());
      first_column_ =
          std::min<size_t>(first_column_, std::ranges::find_if_not(row, &Value::is_null) - row.begin());
    }
    std::vector<std::string> names(end_column_ - first_column_);
    if (options.has_header && !ready_.empty()) {
      for (size_t i = first_column_; i < ready_[0].size(); ++i)
        names[i - first_column_] = trimmed(to_text(ready_[0][i]));
      ready_.pop_front();
    }
    schema = make<Schema>(distinct_names(names));
    has_fractions_.resize(end_column_);
    for (const CellValues& row : ready_) note_fractions(row);
    for (size_t i = first_column_; options.adapts && i < end_column_; ++i) warn_if_mixed(i);
  }

  bool next(Batch& batch) {
    for (CellValues row; ready_.size() < services_.batch_rows && range_.next(row);
         ready_.push_back(std::move(row))) {
      const auto outside = std::span(row).first(std::min(first_column_, row.size()));
      if (row.size() > end_column_ || !std::ranges::all_of(outside, &Value::is_null))
        throw Error(fmt::format("{}, row {} has more columns than the first rows", place_, range_.number()),
                    "Leave out @c.");
      note_fractions(row);
    }
    const size_t count = std::min(ready_.size(), services_.batch_rows);
    const Ref<Store> store = make<Store>(schema, 0, Store::Life::Passing);
    for (size_t row = 0; row < count; ++row, ready_.pop_front()) {
      ready_[0].resize(end_column_);
      for (size_t i = first_column_; i < end_column_; ++i) {
        const Value& value = ready_[0][i];
        store->column(i - first_column_)
            .push_back(has_fractions_[i] && value.is(Type::Int) ? Value(value.to_double()) : value);
      }
    }
    store->resized(count);
    services_.counters.rows_read += count;
    batch = {Column::records(store, 0, count)};
    return count > 0;
  }

  Ref<Schema> schema;

 private:
  // A total, a unit or a number that was typed as text.
  void warn_if_mixed(size_t column) const {
    const Value* text = nullptr;
    bool has_others = false;
    bool spells_numbers = true;
    for (const CellValues& row : ready_) {
      if (column >= row.size() || row[column].is_null()) continue;
      has_others = has_others || !row[column].is(Type::String);
      if (!row[column].is(Type::String)) continue;
      if (text == nullptr) text = &row[column];
      // A code such as 007 is text for a good reason.
      const std::string_view own = row[column].as_text();
      const bool is_code = own.starts_with('+') || (own.size() > 1 && own[0] == '0' && is_digit(own[1]));
      spells_numbers = spells_numbers && !is_code && is_decorated_number(std::string(own));
    }
    if (text == nullptr || (!has_others && !spells_numbers)) return;
    services_.warn(fmt::format("{}: column {} holds {} {}", place_, schema->name(column - first_column_),
                               describe(*text),
                               has_others ? "among values that are not text" : "and other numbers as text"));
  }

  // A cell does not tell 2 from 2.0, so its column does.
  void note_fractions(const CellValues& row) {
    for (size_t i = 0; i < row.size(); ++i) has_fractions_[i] = has_fractions_[i] || row[i].is(Type::Double);
  }

  RowRange range_;
  std::string place_;
  Services& services_;
  std::deque<CellValues> ready_;
  size_t first_column_ = 0;
  size_t end_column_ = 0;
  std::vector<bool> has_fractions_;
};

class SheetSink final : public Sink {
 public:
  SheetSink(SheetWriter writer, std::function<void()> save)
      : writer_(std::move(writer)), save_(std::move(save)) {}

  [[nodiscard]] size_t group_rows() const override { return kRows; }
  [[nodiscard]] std::unique_ptr<Encoded> encode(const std::vector<Column>& columns) const override {
    auto group = std::make_unique<Group>();
    group->columns = columns;
    return group;
  }
  void write(Encoded& group) override {
    const std::vector<Column>& columns = static_cast<Group&>(group).columns;
    CellValues values(columns.size());
    for (size_t row = 0; row < columns[0].size(); ++row) {
      for (size_t i = 0; i < columns.size(); ++i) values[i] = columns[i].get(row);
      writer_.add(values);
    }
  }
  void finish() override { save_(); }

  static constexpr size_t kRows = 8192;

 private:
  struct Group final : Encoded {
    std::vector<Column> columns;
  };

  SheetWriter writer_;
  std::function<void()> save_;
};

std::optional<size_t> find_sheet(const Workbook& book, const Value& sheet) {
  if (sheet.is(Type::String)) return book.find(sheet.as_text());
  const auto index = static_cast<size_t>(sheet.is_null() ? 0 : sheet.to_long() - 1);
  return index < book.size() ? std::optional(index) : std::nullopt;
}

}  // namespace

size_t require_sheet(const Workbook& book, const Value& sheet) {
  if (const std::optional<size_t> found = find_sheet(book, sheet)) return *found;
  std::vector<std::string> names(book.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = book.name(i);
  throw Error(fmt::format("the workbook has no sheet {}", to_text(sheet)),
              suggest_name(to_text(sheet), names, "sheets"));
}

size_t sheet_to_write(Workbook& book, const Value& sheet) {
  if (const std::optional<size_t> found = find_sheet(book, sheet)) return *found;
  if (sheet.is(Type::String)) return book.add(std::string(sheet.as_text()));
  const bool is_next = sheet.is_null() || sheet.to_long() == static_cast<int64_t>(book.size()) + 1;
  return is_next ? book.add(fmt::format("Sheet{}", book.size() + 1)) : require_sheet(book, sheet);
}

Vector<CellValues> sheet_rows(Workbook& book, size_t sheet, const SheetReadOptions& options) {
  RowRange range(book, sheet, options);
  Vector<CellValues> rows;
  for (CellValues row; range.next(row);) rows.push_back(std::move(row));
  return rows;
}

std::shared_ptr<Feed> sheet_feed(Workbook& book, size_t sheet, const SheetReadOptions& options) {
  const auto records = std::make_shared<SheetRecords>(book, sheet, options, book.services());
  return serial_feed({records->schema, true}, Concurrency::Alone,
                     [records](Batch& batch, const FieldSet& /*wanted*/) { return records->next(batch); });
}

SheetWriter::SheetWriter(std::shared_ptr<Workbook> book, size_t sheet, SheetWriteOptions options)
    : book_(std::move(book)), sheet_(sheet), options_(options), first_name_(book_->name(sheet)) {
  if (options.appends) {
    last_ = book_->last_filled_row(sheet);
    model_ = last_ > 1 ? last_ : 0;
  } else {
    book_->clear(sheet);
  }
}

void SheetWriter::name_fields(const Schema& fields) {
  if (!options_.has_header) return;
  for (const Symbol name : fields.names()) header_.emplace_back(name.text());
  if (last_ == 0) return add(header_);
  // Rows that follow other rows need no header, but must fit the one that is there.
  const Workbook::Rows rows = book_->read(sheet_, 1, true);
  const auto is_same = [](const Value& a, const Value& b) { return to_text(a) == to_text(b); };
  for (CellValues row; rows(row) != 0;) {
    if (std::ranges::equal(row, header_, is_same)) return;
  }
  throw Error(fmt::format("{} has no row that names these fields", book_->place(sheet_)),
              "Export the same fields in the same order, or leave out @t.");
}

void SheetWriter::add(std::span<const Value> row) {
  if (last_ == kSheetRows && options_.overflows) {
    size_t number = 1;
    while (book_->find(fmt::format("{}{}", first_name_, number))) ++number;
    sheet_ = book_->add(fmt::format("{}{}", first_name_, number));
    last_ = model_ = 0;
    if (!header_.empty()) book_->write(sheet_, {++last_, 1}, header_);
  }
  book_->write(sheet_, {++last_, 1}, row, model_);
}

Consumer sheet_consumer(const std::shared_ptr<Workbook>& book, size_t sheet, const Shape& input,
                        SheetWriteOptions options, const std::string& path) {
  return exporter(input, SheetSink::kRows, false, [=](const Ref<Schema>& fields, bool /*is_known*/) {
    SheetWriter writer(book, sheet, options);
    if (fields) writer.name_fields(*fields);
    return std::make_unique<SheetSink>(std::move(writer), [=] {
      if (!path.empty()) book->save(path);
    });
  });
}

}  // namespace spl
