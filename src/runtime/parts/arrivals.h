// The pieces of a plan's parts, as they come back: a source of their rows, which hands their state to its
// gatherers. It checks that none is missing, doubled or out of order.
#pragma once

#include "runtime/parts/driver.h"

namespace spl::parts {

class Arrivals final : public Source {
 public:
  Arrivals(Services& services, Distributor::Pieces pieces, storage::Pins& pins,
           std::vector<Gatherer*> gatherers)
      : services_(services), pieces_(std::move(pieces)), pins_(pins), gatherers_(std::move(gatherers)) {}

  // They come first. In the order of their parts.
  std::vector<Piece> read_reports(uint32_t parts);
  [[nodiscard]] Ref<Schema> schema() const override { return nullptr; }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override;
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

 private:
  class Rows;

  std::optional<Piece> next();
  // Nothing at the end.
  std::optional<Column> next_rows();

  Services& services_;
  Distributor::Pieces pieces_;
  storage::Pins& pins_;
  std::vector<Gatherer*> gatherers_;
  Column waiting_;
  uint64_t bytes_ = 0;
  int64_t rows_due_ = 0;
  int64_t states_due_ = 0;
  std::optional<std::pair<uint32_t, uint32_t>> last_rows_;
};

}  // namespace spl::parts
