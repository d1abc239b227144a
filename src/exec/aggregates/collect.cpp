// The aggregates that keep all their values.
#include "data/sort_order.h"
#include "exec/aggregates/accumulators.h"
#include "exec/aggregates/kept_rows.h"

namespace spl {
namespace {

class Collector final : public Accumulator {
 public:
  explicit Collector(std::function<Column(const Ref<Lists>&)> reduce) : reduce_(std::move(reduce)) {}

  void grow(size_t groups) override { groups_ = groups; }
  void add(const GroupedRows& rows, std::span<const Column> inputs) override {
    Vector<uint32_t> chosen;
    chosen.reserve(rows.size);
    rows.without_nulls(inputs[0]).each(
        [&](size_t row, uint32_t /*group*/) { chosen.push_back(static_cast<uint32_t>(row)); });
    kept_.add(rows, inputs, chosen);
  }
  std::vector<Column> export_state() override { return kept_.export_state(groups_); }
  void combine(const GroupedRows& rows, std::span<const Column> state) override {
    kept_.combine(rows, state);
  }
  Column result(int /*variant*/) override {
    const CancelToken never;
    if (const Array<uint32_t> order = sort_order(ascending({&kept_.columns[1], 1}), never))
      kept_.keep({order.data(), kept_.size()});
    return reduce_(GroupOrder(kept_.groups, groups_).lists_of(kept_.columns[0]));
  }
  [[nodiscard]] size_t bytes() const override { return kept_.bytes(); }

 private:
  std::function<Column(const Ref<Lists>&)> reduce_;
  size_t groups_ = 0;
  KeptRows kept_{1};
};

}  // namespace

std::unique_ptr<Accumulator> collecting_accumulator(std::function<Column(const Ref<Lists>&)> reduce) {
  return std::make_unique<Collector>(std::move(reduce));
}

}  // namespace spl
