#include "runtime/parts/arrivals.h"

#include "data/blob.h"
#include "data/take_front.h"

namespace spl::parts {
namespace {

void require_due(bool holds) {
  if (!holds) fail("the pieces of a plan's parts are incomplete, doubled or out of order");
}

}  // namespace

class Arrivals::Rows final : public Reader {
 public:
  explicit Rows(Arrivals& arrivals) : arrivals_(arrivals) {}

  bool claim() override {
    std::optional<Column> rows = arrivals_.next_rows();
    rest_ = rows.value_or(Column());
    return rows.has_value();
  }
  bool next(Batch& batch) override {
    batch = {take_front(rest_, arrivals_.services_.batch_rows)};
    return batch.members.size() > 0;
  }

 private:
  Arrivals& arrivals_;
  Column rest_;
};

std::unique_ptr<Reader> Arrivals::open(const FieldSet& /*wanted*/) { return std::make_unique<Rows>(*this); }

std::optional<Piece> Arrivals::next() {
  while (waiting_.size() == 0) {
    services_.cancel.check();
    const std::optional<Column> records = pieces_(services_);
    if (!records) return std::nullopt;
    waiting_ = bytes_in(*records);
  }
  const Value blob = take_front(waiting_, 1).get(0);
  Piece piece = Piece::unpack(blob, pins_);
  bytes_ += blob.as_object<Blob>()->bytes().size();
  return piece;
}

std::vector<Piece> Arrivals::read_reports(uint32_t parts) {
  std::vector<Piece> reports(parts);
  for (uint32_t count = 0; count < parts; ++count) {
    std::optional<Piece> report = next();
    require_due(report && report->kind == Piece::Kind::Report && report->part < parts &&
                reports[report->part].columns.empty());
    rows_due_ += report->columns[Piece::kCounts].get(0).as_integer();
    states_due_ += report->columns[Piece::kCounts].get(1).as_integer();
    reports[report->part] = std::move(*report);
  }
  return reports;
}

std::optional<Column> Arrivals::next_rows() {
  while (std::optional<Piece> piece = next()) {
    if (piece->kind == Piece::Kind::Rows) {
      const std::optional place(std::pair{piece->part, piece->number});
      require_due(std::exchange(last_rows_, place) < place);
      --rows_due_;
      return piece->columns[0];
    }
    require_due(piece->kind == Piece::Kind::State && piece->number < gatherers_.size());
    states_due_ -= static_cast<int64_t>(piece->weight);
    gatherers_[piece->number]->add_state(piece->columns);
  }
  require_due(rows_due_ == 0 && states_due_ == 0);
  return std::nullopt;
}

}  // namespace spl::parts
