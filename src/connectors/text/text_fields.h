// The fields of a delimited text: their names, where their items are, and their types.
#pragma once

#include <mutex>

#include "connectors/text/column_parser.h"
#include "connectors/text/row_splitter.h"
#include "connectors/text/type_evidence.h"

namespace spl {

// Threads may share it.
class TextFields {
 public:
  // Reads the header, and the sample that types are guessed from.
  explicit TextFields(const DelimitedText& text);
  // Takes the sample's types for those of all the rows, until infer_from(). False if they are unlikely to be.
  bool guess();
  // Settles the types by looking at every row between two row starts. Call it while nothing is being parsed.
  void infer_from(uint64_t begin, uint64_t end);
  // Then reads columns of text in any other spelling that fits the rows that were looked at.
  void adapt();

  [[nodiscard]] const Ref<Schema>& schema() const { return schema_; }
  // The number of items in a row.
  [[nodiscard]] size_t width() const { return width_; }
  // Where the first row after the header starts.
  [[nodiscard]] uint64_t rows_begin() const { return rows_begin_; }

  // Warns, once for each, of those among `fields` that were perhaps not meant to be text.
  void warn_of_doubts(const std::vector<size_t>& fields) const;
  // Nothing if the items overturn a guess.
  [[nodiscard]] std::optional<ParsedColumn> parse(size_t field, const Items& items) const;
  [[noreturn]] void fail_on_misfit(size_t field, const Items& items, size_t row, uint64_t offset) const;

 private:
  struct Field {
    std::optional<size_t> position;  // Nothing if the text lacks it.
    ItemType type;                   // Null while no value has been seen.
    std::string format;
    mutable bool examined = false;  // For doubts. Guarded by sample_mutex_.
  };

  void choose_fields(const std::vector<Symbol>& names);
  void add_field(std::optional<size_t> position, const TextField& declaration);
  void observe(const Chunk& chunk, std::vector<TypeEvidence>& evidence) const;
  // Calls `visit` for chunks of these rows, side by side.
  void for_each_chunk(uint64_t begin, uint64_t end,
                      const std::function<void(const Chunk&, size_t worker)>& visit) const;
  [[nodiscard]] std::vector<SpellingEvidence> spellings_of(const std::vector<size_t>& fields,
                                                           bool in_all_rows) const;
  // Those that may be in another spelling.
  [[nodiscard]] std::vector<size_t> doubtful_fields() const;
  [[nodiscard]] bool is_empty_and_nameless(size_t field) const;
  void drop_empty_columns();
  void decide(const std::vector<TypeEvidence>& evidence, bool final);
  [[nodiscard]] ItemType late_type(size_t field) const;

  const DelimitedText& text_;
  TimestampWarnings warnings_{text_.services, text_.input.name()};
  size_t width_ = 0;
  uint64_t rows_begin_ = 0;
  Ref<Schema> schema_;
  std::vector<Field> fields_;
  bool guesses_ = false;
  // The sample goes on for the fields that it found empty, once one of them turns out to have values.
  mutable std::mutex sample_mutex_;
  mutable uint64_t sample_end_ = 0;
  mutable std::vector<TypeEvidence> sample_;
};

}  // namespace spl
