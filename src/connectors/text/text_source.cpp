#include "connectors/text/text_source.h"

#include "connectors/text/layout.h"
#include "connectors/text/text_fields.h"
#include "data/sequence.h"
#include "kernels/masks.h"

namespace spl {
namespace {

// It outlasts a wrong guess.
struct OpenText {
  OpenText(Services& services, TextInput input, TextReadOptions options)
      : text(services, std::move(input), std::move(options)) {
    const TextReadOptions& chosen = text.options;
    if (chosen.part < 1 || chosen.part > chosen.parts)
      fail("there is no part {} of {}", chosen.part, chosen.parts);
    if (!chosen.sequences) fields.emplace(text);
  }

  DelimitedText text;
  std::optional<TextFields> fields;  // Nothing when rows are sequences.
};

class TextSource final : public Source {
 public:
  explicit TextSource(std::shared_ptr<OpenText> opened, bool may_guess = true)
      : opened_(std::move(opened)), text_(opened_->text), fields_(opened_->fields) {
    const TextReadOptions& chosen = text_.options;
    begin_ = next_ = part_end(chosen.part - 1);
    end_ = part_end(chosen.part);
    if (!fields_) return;
    // Under @d the first values set the types, or no value would ever be a misfit.
    if (chosen.infer_from_all_rows && !chosen.drop_misfits) {
      if (may_guess && chosen.guesses && fields_->guess()) return;
      chosen.adapts ? fields_->infer_from(0, text_.input.size()) : fields_->infer_from(begin_, end_);
    }
    if (chosen.adapts) fields_->adapt();
  }

  [[noreturn]] void fail_guess() const {
    throw WrongGuess([opened = opened_] { return std::make_unique<TextSource>(opened, false); });
  }

  [[nodiscard]] Ref<Schema> schema() const override {
    if (!fields_ || (text_.options.plain_values && fields_->schema()->size() <= 1)) return nullptr;
    return fields_->schema();
  }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override;

  [[nodiscard]] const DelimitedText& text() const { return text_; }

  std::optional<Chunk> next_chunk() {
    // Half a megabyte at the usual batch size: with its item offsets, that stays in a core's cache.
    constexpr size_t kBytesForEachRow = 244;
    if (next_ == end_) return std::nullopt;
    Chunk chunk = text_.cutter.cut(next_, end_, text_.services.batch_rows * kBytesForEachRow);
    next_ = chunk.end;
    Counters& counters = text_.services.counters;
    counters.bytes_read += chunk.end - chunk.begin;
    counters.progress = static_cast<double>(next_ - begin_) / static_cast<double>(end_ - begin_);
    return chunk;
  }

 private:
  [[nodiscard]] uint64_t part_end(size_t part) const {
    const uint64_t first = fields_ ? fields_->rows_begin() : 0;
    const auto share = static_cast<__uint128_t>(text_.input.size() - first) * part / text_.options.parts;
    return text_.cutter.row_start(first, first + static_cast<uint64_t>(share));
  }

  std::shared_ptr<OpenText> opened_;
  const DelimitedText& text_;
  std::optional<TextFields>& fields_;
  uint64_t begin_ = 0;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
};

class ChunkReader : public Reader {
 public:
  ChunkReader(TextSource& source, size_t width) : text_(source.text()), source_(source), width_(width) {}

  bool claim() final {
    splitter_.reset();
    chunk_ = source_.next_chunk();
    return chunk_.has_value();
  }

  bool next(Batch& batch) final {
    text_.services.cancel.check();
    if (chunk_) splitter_.emplace(text_, *std::exchange(chunk_, std::nullopt), width_);
    if (!splitter_ || !read(*splitter_, batch)) return false;
    text_.services.counters.rows_read += batch.members.size();
    return true;
  }

 protected:
  virtual bool read(RowSplitter& splitter, Batch& batch) = 0;

  const DelimitedText& text_;
  TextSource& source_;

 private:
  size_t width_;
  std::optional<Chunk> chunk_;  // Claimed, and not yet read.
  std::optional<RowSplitter> splitter_;
};

class RecordReader final : public ChunkReader {
 public:
  RecordReader(TextSource& source, const TextFields& fields, const FieldSet& wanted)
      : ChunkReader(source, fields.width()), fields_(fields), plain_(!source.schema()) {
    // A misfit that drops its row must do so whichever fields are looked at.
    const bool all = plain_ || text_.options.drop_misfits || text_.options.strict;
    for (size_t field = 0; field < fields.schema()->size(); ++field) {
      if (all || wanted.contains(fields.schema()->names()[field])) wanted_.push_back(field);
    }
    fields.warn_of_doubts(wanted_);
  }

 private:
  bool read(RowSplitter& splitter, Batch& batch) override {
    const Items* items = splitter.next(text_.services.batch_rows);
    if (items == nullptr) return false;
    const Ref<Store> store = make<Store>(fields_.schema(), items->rows, Store::Life::Passing);
    batch.active = {};
    std::pair<size_t, size_t> first_misfit = {items->rows, 0};  // Its row and field.
    for (const size_t field : wanted_) {
      std::optional<ParsedColumn> parsed = fields_.parse(field, *items);
      if (!parsed) source_.fail_guess();
      store->column(field) = std::move(parsed->values);
      const Mask& misfits = parsed->misfits;
      if (!misfits) continue;
      if (!batch.active) batch.active = Mask(items->rows, 1);
      kernels::mask_and_not(batch.active.data(), misfits.data(), items->rows, batch.active.data());
      const uint8_t* const misfit = std::find(misfits.data(), misfits.data() + items->rows, 1);
      first_misfit = std::min(first_misfit, {static_cast<size_t>(misfit - misfits.data()), field});
    }
    if (batch.active && (!text_.options.drop_misfits || text_.options.strict)) {
      const auto [row, field] = first_misfit;
      fields_.fail_on_misfit(field, *items, row, splitter.offset_of(row));
    }
    if (text_.options.adapts && items->width > 1) drop_empty_rows(*items, splitter, batch.active);
    batch.members = plain_ ? store->column(0) : Column::records(store, 0, items->rows);
    return true;
  }

  // A spreadsheet saves an empty row as its separators alone.
  void drop_empty_rows(const Items& items, const RowSplitter& splitter, Mask& active) const {
    for (size_t row = 0; row < items.rows; ++row) {
      const std::string_view all(items.text.data() + items.starts[row * items.width],
                                 items.text.data() + items.starts[(row + 1) * items.width]);
      if (all.size() != items.width && (all.size() != items.width + 1 || !all.ends_with("\r\n"))) continue;
      if (!active) active = Mask(items.rows, 1);
      active[row] = 0;
      if (!text_.warned_of_empty_rows.exchange(true))
        text_.services.warn(text_.input.place(splitter.offset_of(row)) +
                            ": rows that hold only separators are left out");
    }
  }

  const TextFields& fields_;
  bool plain_;
  std::vector<size_t> wanted_;
};

// For @w. Rows may differ in length, and each item has its own type.
class SequenceReader final : public ChunkReader {
 public:
  explicit SequenceReader(TextSource& source) : ChunkReader(source, 0) {}

 private:
  bool read(RowSplitter& splitter, Batch& batch) override {
    const bool all_text = text_.options.all_text || text_.options.whole_lines;
    batch = {};
    while (batch.members.size() < text_.services.batch_rows) {
      const Items* row = splitter.next(1);
      if (row == nullptr) break;
      Column members;
      for (size_t i = 0; i < row->width; ++i) {
        const Item item = row->column(i)[0];
        members.push_back(all_text && !item.text.empty() ? Value(item.unescaped()) : inferred_value(item));
      }
      batch.members.push_back(sequence_of(std::move(members)));
    }
    return batch.members.size() > 0;
  }
};

std::unique_ptr<Reader> TextSource::open(const FieldSet& wanted) {
  if (!fields_) return std::make_unique<SequenceReader>(*this);
  return std::make_unique<RecordReader>(*this, *fields_, wanted);
}

}  // namespace

std::unique_ptr<Source> open_text_source(Services& services, const std::string& path,
                                         TextReadOptions options) {
  TextInput input(services, path, options.charset);
  if (options.adapts) adapt_to_layout(services, input, options);
  return std::make_unique<TextSource>(
      std::make_shared<OpenText>(services, std::move(input), std::move(options)));
}

std::unique_ptr<Source> open_string_source(Services& services, std::string_view text,
                                           TextReadOptions options) {
  return std::make_unique<TextSource>(
      std::make_shared<OpenText>(services, TextInput(text), std::move(options)));
}

}  // namespace spl
