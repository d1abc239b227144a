// What a filter makes of a block, as far as the block's summary tells.
#pragma once

#include "exec/feed.h"
#include "storage/stored_rows.h"

namespace spl {

enum class Verdict : uint8_t { NoRow, SomeRows, EveryRow };

// The value of an expression that is the same for all rows with these fields, if it can be had ahead of them.
std::optional<Value> invariant_value(const Node* node, const Schema& fields, Frame& frame);

class BlockTest {
 public:
  // It knows nothing.
  BlockTest() = default;
  // `column_of` gives the column that holds a field of `stored`, if the filter sees it unchanged.
  BlockTest(const Node& condition, Frame& frame, const Schema& stored,
            const std::function<std::optional<size_t>(size_t field)>& column_of);

  [[nodiscard]] Verdict of(StoredRows& rows, const BlockPlace& place) const;
  [[nodiscard]] Verdict of(const std::function<BlockSummary(size_t column)>& summary_of) const;
  // The whole condition, if it is limits on a number or date. Otherwise none.
  [[nodiscard]] std::vector<Sieve::Limit> limits() const;

 private:
  enum class Kind : uint8_t { Unknown, Compare, All, Any };

  BlockTest(size_t field, Operator op, Value value)
      : kind_(Kind::Compare), field_(field), op_(op), value_(std::move(value)) {}

  Kind kind_ = Kind::Unknown;
  size_t field_ = 0;
  bool is_of_days_ = false;  // It compares date(F), which rises as F does.
  Operator op_ = Operator::None;
  Value value_;
  std::vector<BlockTest> parts_;
};

}  // namespace spl
