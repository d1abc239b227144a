// Each round takes from every input the rows below the least of their last keys. Sorting those together is
// left to the thread that claimed them.
#include "exec/joins/merged_feed.h"

#include <numeric>

#include "data/column_blend.h"
#include "data/hashing.h"
#include "data/take_front.h"
#include "exec/joins/keyed_rows.h"
#include "exec/joins/order_check.h"

namespace spl {
namespace {

// `inputs[i]` is where row i of one key's run came from, rising. Leaves in `kept` the rows that stay.
void apply_to_run(Merging merging, std::span<const uint32_t> inputs, size_t input_count,
                  std::deque<uint32_t>& kept) {
  kept.clear();
  for (uint32_t input = 0, row = 0; input < input_count; ++input) {
    const uint32_t first = row;
    while (row < inputs.size() && inputs[row] == input) ++row;
    const size_t paired = std::min<size_t>(kept.size(), row - first);
    if (input > 0 && merging == Merging::Intersection) kept.resize(paired);
    if (merging == Merging::Difference || merging == Merging::Exclusive)
      kept.erase(kept.begin(), kept.begin() + static_cast<ptrdiff_t>(paired));
    const bool adds = input == 0 || merging == Merging::Union || merging == Merging::Exclusive;
    for (size_t unpaired = first + paired; adds && unpaired < row; ++unpaired)
      kept.push_back(static_cast<uint32_t>(unpaired));
  }
}

class MergedFeed final : public Feed {
 public:
  MergedFeed(Ref<Context> context, std::vector<Ref<Cursor>> cursors, std::vector<NodeRef> keys,
             Merging merging, bool nulls_last)
      : context_(std::move(context)), owned_(std::move(keys)), merging_(merging), nulls_last_(nulls_last) {
    for (const NodeRef& key : owned_) keys_.push_back(key.get());
    Frame frame = context_->frame(false);
    shape = common_shape(cursors);
    for (const Node* key : keys_) {
      if (nulls_last || !plain_field(key, frame)) break;
      shape.order.push_back(*plain_field(key, frame));
    }
    for (Ref<Cursor>& cursor : cursors) {
      const bool is_in_order = !nulls_last && rises_by(cursor->shape(), keys_, frame);
      Input& input = inputs_.emplace_back(Input{std::move(cursor)});
      if (!is_in_order)
        input.check.emplace(fmt::format("cursor {} of the merge", inputs_.size()), nulls_last);
    }
  }

  Concurrency begin() override {
    Concurrency result = (effects_of(keys_) & kWrites) != 0 ? Concurrency::Alone : Concurrency::Parallel;
    for (const Input& input : inputs_) result = std::max(result, input.cursor->begin());
    return result;
  }
  void end() override {
    for (const Input& input : inputs_) input.cursor->end();
  }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    FieldSet fields = wanted;
    fields.add(Mentions(keys_).fields);
    return std::make_unique<Rounds>(*this, std::move(fields));
  }

 private:
  struct Input {
    Ref<Cursor> cursor;
    std::optional<OrderCheck> check;
    KeyedRows rows;
    bool is_over = false;
    uint64_t position = 0;
  };

  class Rounds final : public Reader {
   public:
    Rounds(MergedFeed& feed, FieldSet wanted) : feed_(feed), wanted_(std::move(wanted)) {}
    bool claim() override {
      return feed_.context_->owner().located([&] { return feed_.take(taken_, wanted_); });
    }
    bool next(Batch& batch) override {
      if (!taken_.empty()) {
        members_ = feed_.context_->owner().located([&] { return feed_.merge(std::exchange(taken_, {})); });
      }
      batch = {take_front(members_, feed_.context_->workspace().services.batch_rows)};
      return batch.members.size() > 0;
    }

   private:
    MergedFeed& feed_;
    FieldSet wanted_;
    std::vector<KeyedRows> taken_;
    Column members_;
  };

  void read(Input& input, const FieldSet& wanted) {
    input.cursor->narrow(wanted);
    Batch batch;
    input.is_over = !input.cursor->pull(batch);
    if (input.is_over) return;
    Frame frame = context_->frame(false);
    KeyedRows rows = keyed_rows(batch, keys_, frame, input.position);
    rows.nulls_last = nulls_last_;
    if (input.check) input.check->add(rows.keys);
    if (input.rows.size() == 0) {
      input.rows = std::move(rows);
      return;
    }
    KeyedRows both{.nulls_last = nulls_last_};
    both.append(input.rows);
    both.append(rows);
    input.rows = std::move(both);
  }

  bool take(std::vector<KeyedRows>& taken, const FieldSet& wanted) {
    while (true) {
      Input* least = nullptr;
      for (Input& input : inputs_) {
        if (input.rows.size() == 0 && !input.is_over) read(input, wanted);
        if (!input.is_over &&
            (least == nullptr || compare_rows(sort_keys(input.rows), input.rows.size() - 1,
                                              sort_keys(least->rows), least->rows.size() - 1) < 0)) {
          least = &input;
        }
      }
      const std::vector<SortKey> limit =
          least != nullptr ? sort_keys(least->rows.slice(least->rows.size() - 1, least->rows.size()))
                           : std::vector<SortKey>();
      size_t total = 0;
      taken.clear();
      for (Input& input : inputs_) {
        // Set operations need all the rows of a key at once. A plain merge only keeps them in the inputs'
        // order.
        const size_t count = least == nullptr
                                 ? input.rows.size()
                                 : input.rows.bound(limit, 0, merging_ == Merging::All && &input <= least);
        taken.push_back(input.rows.slice(0, count));
        input.rows = input.rows.slice(count, input.rows.size());
        total += count;
      }
      if (total > 0) return true;
      taken.clear();
      if (least == nullptr) return false;
      for (const size_t size = least->rows.size(); !least->is_over && least->rows.size() < 2 * size;)
        read(*least, wanted);
    }
  }

  [[nodiscard]] Column merge(const std::vector<KeyedRows>& taken) const {
    KeyedRows all{.nulls_last = nulls_last_};
    Vector<uint32_t> origins;
    for (uint32_t input = 0; input < taken.size(); ++input) {
      if (taken[input].size() > 0) all.append(taken[input]);
      origins.resize(all.size(), input);
    }
    const size_t size = all.size();
    Vector<uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    sort_rows(sort_keys(all), order, context_->workspace().services.cancel);
    if (merging_ == Merging::All) return all.members.gather(order.data(), size);

    for (Column& key : all.keys) key = key.gather(order.data(), size);
    Vector<uint32_t> starts = rows_set(run_starts(all.keys, size).data(), size);
    starts.push_back(static_cast<uint32_t>(size));
    Vector<uint32_t> inputs(size);
    for (size_t i = 0; i < size; ++i) inputs[i] = origins[order[i]];
    Vector<uint32_t> rows;
    std::deque<uint32_t> kept;
    for (size_t run = 0; run + 1 < starts.size(); ++run) {
      apply_to_run(merging_, std::span(inputs).subspan(starts[run], starts[run + 1] - starts[run]),
                   taken.size(), kept);
      for (const uint32_t row : kept) rows.push_back(order[starts[run] + row]);
    }
    return all.members.gather(rows.data(), rows.size());
  }

  Ref<Context> context_;
  std::vector<NodeRef> owned_;
  std::vector<const Node*> keys_;
  Merging merging_;
  bool nulls_last_;
  std::vector<Input> inputs_;
};

}  // namespace

std::shared_ptr<Feed> merged_feed(Ref<Context> context, std::vector<Ref<Cursor>> cursors,
                                  std::vector<NodeRef> keys, Merging merging, bool nulls_last) {
  return std::make_shared<MergedFeed>(std::move(context), std::move(cursors), std::move(keys), merging,
                                      nulls_last);
}

}  // namespace spl
