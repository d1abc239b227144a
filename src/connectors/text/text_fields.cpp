#include "connectors/text/text_fields.h"

#include <unordered_set>

#include "base/workers.h"
#include "connectors/text/type_doubts.h"
#include "data/value_text.h"

namespace spl {
namespace {

constexpr size_t kSampleBytes = size_t{1} << 20;
constexpr size_t kRowsObservedAtOnce = 1024;

std::string default_name(size_t position) { return fmt::format("_{}", position + 1); }

std::vector<Symbol> names_of(const DelimitedText& text, const std::vector<std::string>& first_row) {
  std::unordered_set<std::string> given;
  if (text.options.header) given.insert(first_row.begin(), first_row.end());
  std::unordered_set<std::string> taken;
  std::vector<Symbol> names;
  bool warned = false;
  for (const std::string& item : first_row) {
    const bool named = text.options.header && !trimmed(item).empty();
    std::string name = named ? item : default_name(names.size());
    if (taken.contains(name) || (!named && given.contains(name))) {
      do {
        name += default_name(names.size());
      } while (taken.contains(name) || given.contains(name));
      if (named && !std::exchange(warned, true)) {
        text.services.warn(fmt::format("{}: two columns are named {}, so the later one is read as {}",
                                       text.input.name(), item, name));
      }
    }
    names.emplace_back(name);
    taken.insert(std::move(name));
  }
  return names;
}

// Warns if the first row suggests another separator, or a title where the header should be.
void warn_of_odd_start(const DelimitedText& text, const std::vector<std::string>& first_row) {
  const std::string& name = text.input.name();
  const auto blanks = static_cast<size_t>(std::count(first_row.begin(), first_row.end(), ""));
  if (text.options.header && blanks * 2 > first_row.size()) {
    text.services.warn(name + ": most columns have no name. If a title stands above the header, remove it.");
  }
  const auto is_figure = [](const std::string& item) { return parse_number(item) || parse_temporal(item); };
  if (text.options.header && text.options.adapts && !first_row.empty() &&
      std::ranges::all_of(first_row, is_figure))
    text.services.warn(
        name + ": the first row holds no names, but is read as the header. If there is none, add @b.");
  if (first_row.size() != 1 || text.options.whole_lines) return;
  for (const std::string_view other : {"\t", ";", "|", ","}) {
    if (other == text.options.separator || first_row[0].find(other) == std::string::npos) continue;
    return text.services.warn(
        name + " is read as one column. " +
        (other == "," ? "If commas separate the items, add @c."
                      : fmt::format(R"x(If "{0}" separates the items, name it, as in import(;"{0}").)x",
                                    other == "\t" ? "\\t" : other)));
  }
}

Type final_type(TypeEvidence evidence) {
  return evidence.type() == Type::Null && evidence.saw_empty_text() ? Type::String : evidence.type();
}

}  // namespace

TextFields::TextFields(const DelimitedText& text) : text_(text) {
  FirstRow first = read_first_row(text);
  // Blank lines alone are one column of nulls.
  if (first.items.empty() && !text.options.header && text.input.size() > 0) first.items.emplace_back();
  width_ = first.items.size();
  rows_begin_ = sample_end_ = text.options.header ? first.end : 0;
  warn_of_odd_start(text, first.items);
  choose_fields(names_of(text, first.items));

  sample_.resize(fields_.size());
  if (sample_end_ < text.input.size()) {
    const Chunk chunk = text.cutter.cut(sample_end_, text.input.size(), kSampleBytes);
    observe(chunk, sample_);
    sample_end_ = chunk.end;
  }
  decide(sample_, sample_end_ == text.input.size());
}

void TextFields::choose_fields(const std::vector<Symbol>& names) {
  const TextReadOptions& options = text_.options;
  schema_ = make<Schema>(names);
  if (options.fields.empty() || options.whole_lines) {
    for (size_t position = 0; position < width_; ++position) add_field(position, {});
    return;
  }
  std::vector<Symbol> chosen;
  for (const TextField& field : options.fields) {
    std::optional<size_t> position = field.position == 0 ? schema_->find(Symbol(field.name)) : std::nullopt;
    if (field.position > 0 && field.position <= width_) position = field.position - 1;
    if (!position && !options.missing_is_null && width_ > 0) {
      if (field.position > 0)
        fail("{} has no column {}: it has {}", text_.input.name(), field.position, width_);
      throw Error(fmt::format("{} has no column named {}", text_.input.name(), field.name),
                  suggest_name(field.name, schema_->name_texts(), "columns") +
                      (options.header ? "" : " If the first line holds the names, add @t."));
    }
    if (!field.name.empty()) {
      chosen.emplace_back(field.name);
    } else {
      chosen.push_back(position ? names[*position] : Symbol(default_name(field.position - 1)));
    }
    add_field(position, field);
  }
  schema_ = make<Schema>(std::move(chosen));
}

void TextFields::add_field(std::optional<size_t> position, const TextField& declaration) {
  const TextReadOptions& options = text_.options;
  const Type type =
      declaration.type.value_or(options.all_text || options.whole_lines ? Type::String : Type::Null);
  Field& field = fields_.emplace_back();
  field.position = position;
  field.type.type = type;
  field.type.declared = type != Type::Null;
  field.type.empty_is_null = !options.whole_lines;
  field.format = declaration.format;
  if (!declaration.format.empty()) {
    if (!is_dated(type) && type != Type::Time) {
      fail("the format {} needs a field of type date, time or datetime", declaration.format);
    }
    field.type.format.emplace(declaration.format);
  }
}

void TextFields::observe(const Chunk& chunk, std::vector<TypeEvidence>& evidence) const {
  std::vector<size_t> open;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].position && !fields_[i].type.declared && evidence[i].type() != Type::String)
      open.push_back(i);
  }
  if (open.empty()) return;
  text_.services.cancel.check();
  RowSplitter splitter(text_, chunk, width_);
  while (const Items* items = splitter.next(kRowsObservedAtOnce)) {
    for (const size_t i : open) {
      const ItemColumn column = items->column(*fields_[i].position);
      if (text_.options.drop_misfits) {
        evidence[i].add_agreeing(column, items->rows);
      } else {
        evidence[i].add(column, items->rows);
      }
    }
  }
}

void TextFields::decide(const std::vector<TypeEvidence>& evidence, bool final) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!fields_[i].type.declared)
      fields_[i].type.type = final ? final_type(evidence[i]) : evidence[i].type();
  }
}

void TextFields::for_each_chunk(uint64_t begin, uint64_t end,
                                const std::function<void(const Chunk&, size_t worker)>& visit) const {
  constexpr size_t kChunkBytes = 500'000;
  std::mutex mutex;
  EarliestFailure failure;
  text_.services.workers.run(1 + (end - begin) / kChunkBytes, [&](size_t worker) {
    uint64_t offset = 0;
    try {
      while (!failure.any()) {
        std::unique_lock lock(mutex);
        offset = begin;
        if (begin == end) break;
        const Chunk chunk = text_.cutter.cut(begin, end, kChunkBytes);
        begin = chunk.end;
        lock.unlock();
        visit(chunk, worker);
      }
    } catch (...) {
      failure.record(offset);
    }
  });
  failure.rethrow();
}

bool TextFields::guess() {
  if (sample_end_ == text_.input.size()) return false;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (is_empty_and_nameless(i) || final_type(sample_[i]) != sample_[i].type()) return false;
  }
  // Where no other spelling fits the sample, adapt() has nothing to do.
  guesses_ = !text_.options.adapts ||
             std::ranges::none_of(spellings_of(doubtful_fields(), false), &SpellingEvidence::is_open);
  return guesses_;
}

void TextFields::infer_from(uint64_t begin, uint64_t end) {
  guesses_ = false;
  begin = std::max(begin, sample_end_);
  if (begin >= end) return;
  std::vector<std::vector<TypeEvidence>> seen(text_.services.workers.available(), sample_);
  for_each_chunk(begin, end, [&](const Chunk& chunk, size_t worker) { observe(chunk, seen[worker]); });
  for (const std::vector<TypeEvidence>& own : seen) {
    for (size_t i = 0; i < own.size(); ++i) seen[0][i].merge(own[i]);
  }
  decide(seen[0], true);
}

std::vector<SpellingEvidence> TextFields::spellings_of(const std::vector<size_t>& fields,
                                                       bool in_all_rows) const {
  using Evidence = std::vector<SpellingEvidence>;
  const auto look = [&](const Chunk& chunk, Evidence& evidence) {
    text_.services.cancel.check();
    RowSplitter splitter(text_, chunk, width_);
    while (const Items* items = splitter.next(kRowsObservedAtOnce)) {
      for (size_t i = 0; i < fields.size(); ++i) evidence[i].add(items->column(fields[i]), items->rows);
    }
  };
  Evidence all(fields.size());
  if (fields.empty() || rows_begin_ == sample_end_) return all;
  look({rows_begin_, sample_end_}, all);
  if (!in_all_rows || std::ranges::none_of(all, &SpellingEvidence::is_open)) return all;
  std::vector<Evidence> seen(text_.services.workers.available(), all);
  for_each_chunk(sample_end_, text_.input.size(),
                 [&](const Chunk& chunk, size_t worker) { look(chunk, seen[worker]); });
  for (const Evidence& own : seen) {
    for (size_t i = 0; i < own.size(); ++i) all[i].merge(own[i]);
  }
  return all;
}

// Between semicolons, or beside a column with decimal commas, 1.234 may be a whole number.
std::vector<size_t> TextFields::doubtful_fields() const {
  const auto of_types = [&](bool with_doubles) {
    std::vector<size_t> found;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const Type type = fields_[i].type.type;
      if (type == Type::String || (type == Type::Double && with_doubles)) found.push_back(i);
    }
    return found;
  };
  return of_types(
      text_.options.separator == ";" ||
      std::ranges::any_of(spellings_of(of_types(false), false), &SpellingEvidence::allows_decimal_commas));
}

void TextFields::adapt() {
  const std::vector<size_t> doubtful = doubtful_fields();
  const std::vector<SpellingEvidence> evidence = spellings_of(doubtful, text_.options.infer_from_all_rows);
  const bool has_commas = std::ranges::any_of(evidence, &SpellingEvidence::has_decimal_commas);
  // Semicolons hint at decimal commas. Between commas, "1,5" may as well be a list.
  const bool settles = has_commas && text_.options.separator != ",";
  const bool has_hint = has_commas || text_.options.separator == ";";
  for (size_t i = 0; i < doubtful.size(); ++i) {
    ItemType& type = fields_[doubtful[i]].type;
    const std::optional<SpellingEvidence::Verdict> verdict = evidence[i].verdict(settles);
    if (type.type == Type::Double && !settles) {
      if (!has_hint || !evidence[i].allows_decimal_commas()) continue;
      text_.services.warn(
          fmt::format("{}: the points in column {} are read as decimal, though they may part thousands",
                      text_.input.name(), schema_->name(doubtful[i])));
    } else if (verdict && (type.type == Type::String || evidence[i].allows_decimal_commas())) {
      type = {.type = verdict->type, .spelling = verdict->spelling, .warnings = &warnings_};
    }
  }
  if (text_.options.header && (text_.options.infer_from_all_rows || sample_end_ == text_.input.size()))
    drop_empty_columns();
}

// As a separator at the start or end of every line makes.
bool TextFields::is_empty_and_nameless(size_t field) const {
  return fields_[field].type.type == Type::Null && schema_->name(field) == default_name(field);
}

void TextFields::drop_empty_columns() {
  std::vector<Symbol> names = schema_->names();
  for (size_t i = fields_.size(); i-- > 0;) {
    if (!is_empty_and_nameless(i)) continue;
    const auto at = static_cast<ptrdiff_t>(i);
    names.erase(names.begin() + at);
    fields_.erase(fields_.begin() + at);
    sample_.erase(sample_.begin() + at);
  }
  schema_ = make<Schema>(std::move(names));
}

ItemType TextFields::late_type(size_t field) const {
  const std::lock_guard lock(sample_mutex_);
  while (sample_[field].type() == Type::Null && sample_end_ < text_.input.size()) {
    const Chunk chunk = text_.cutter.cut(sample_end_, text_.input.size(), kSampleBytes);
    // A field keeps the type of the first stretch that has values, whichever thread asks first.
    std::vector<TypeEvidence> more = sample_;
    observe(chunk, more);
    for (size_t i = 0; i < more.size(); ++i) {
      if (sample_[i].type() == Type::Null) sample_[i] = more[i];
    }
    sample_end_ = chunk.end;
  }
  return {.type = final_type(sample_[field])};
}

void TextFields::warn_of_doubts(const std::vector<size_t>& fields) const {
  const std::lock_guard lock(sample_mutex_);
  std::vector<TextColumn> columns;
  for (const size_t i : fields) {
    const Field& field = fields_[i];
    if (field.type.type != Type::String || field.type.declared || !field.position) continue;
    if (!std::exchange(field.examined, true)) columns.push_back({schema_->name(i), *field.position});
  }
  warn_of_doubtful_text(text_, rows_begin_, width_, columns);
}

std::optional<ParsedColumn> TextFields::parse(size_t field, const Items& items) const {
  if (const std::optional<size_t> position = fields_[field].position) {
    const ItemType& known = fields_[field].type;
    if (known.type != Type::Null) {
      ParsedColumn parsed = parse_column(items, *position, known);
      const bool has_widened =
          (is_integer(known.type) || known.type == Type::Double) && parsed.values.type() != known.type;
      if (guesses_ && !known.declared && (parsed.misfits || has_widened)) return std::nullopt;
      return parsed;
    }
    const ItemColumn column = items.column(*position);
    size_t row = 0;
    while (row < items.rows && column[row].text.empty() && !column[row].quoted) ++row;
    if (guesses_ && row < items.rows) return std::nullopt;
    const ItemType type = row < items.rows ? late_type(field) : ItemType();
    if (type.type != Type::Null) return parse_column(items, *position, type);
  }
  return ParsedColumn{Column::constant({}, items.rows)};
}

void TextFields::fail_on_misfit(size_t field, const Items& items, size_t row, uint64_t offset) const {
  const Field& bad = fields_[field];
  const size_t position = bad.position.value_or(0);
  const Item item = items.column(position)[row];
  const Type type = bad.type.type == Type::Null ? late_type(field).type : bad.type.type;
  const std::string& name = schema_->name(field);
  std::string wanted(type == Type::Mixed ? "a sequence or record" : describe(type));
  if (bad.type.format) wanted += " in the format " + bad.format;
  if (bad.type.spelling != nullptr) wanted += fmt::format(" like {}", example_of(*bad.type.spelling));
  if (!bad.type.declared) wanted += ", as the first rows are";

  const bool has_time = type == Type::Date && inferred_value(item).is(Type::DateTime);
  const bool has_fraction = is_integer(type) && is_number(inferred_value(item).type());
  std::string remedy = fmt::format("Declare the field as {}:{}", name,
                                   has_time       ? "datetime"
                                   : has_fraction ? "decimal"
                                                  : "string");
  if (is_dated(type) && !has_time && !bad.type.format) {
    remedy += fmt::format(R"(, or give its format, as in {}:date:"dd/MM/yyyy")", name);
  }
  throw Error(fmt::format("{}, column {} ({}): {} is not {}", text_.input.place(offset), position + 1, name,
                          describe(Value(item.unescaped())), wanted),
              text_.options.adapts ? "Add @e to T, so that it looks at every row first."
                                   : remedy + ". @d, without @v, drops such rows.");
}

}  // namespace spl
