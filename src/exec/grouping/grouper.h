// One thread's groups: their keys, and the state of their aggregates.
#pragma once

#include "exec/grouping/aggregation.h"
#include "exec/grouping/group_finder.h"

namespace spl {

enum class Grouping : uint8_t {
  Equal,     // Rows with equal keys, wherever they are.
  Adjacent,  // Runs of equal keys.
  Marked,    // The last key is a condition that opens a group, as does a change in the others.
};

// Where groups start among consecutive rows. `previous` has the keys of the row before, or is empty.
Mask group_starts(Grouping grouping, std::span<const Column> keys, size_t size,
                  std::span<const Column> previous);

class Grouper {
 public:
  // With `tracks_order`, it notes where each group's first row was.
  Grouper(const Aggregation& aggregation, size_t key_count, Grouping grouping, bool tracks_order)
      : key_count_(key_count),
        grouping_(grouping),
        tracks_order_(tracks_order),
        finder_(key_count),
        run_keys_(key_count),
        state_(aggregation) {}

  // `values` has the keys, and then the aggregation's inputs. Rows come in rising position.
  void add(std::span<const Column> values, const Column& members, const uint8_t* active, uint64_t position);
  // The keys, the first positions, and then the state of the aggregates. Nothing may be called after it.
  [[nodiscard]] std::vector<Column> export_state();
  void combine(std::span<const Column> exported);
  // The same with all of `other`, which is left unusable.
  void merge(Grouper& other, Workers& workers);

  [[nodiscard]] size_t size() const { return grouping_ == Grouping::Equal ? finder_.size() : runs_; }
  [[nodiscard]] std::span<const Column> keys() const {
    return grouping_ == Grouping::Equal ? finder_.keys() : run_keys_;
  }
  [[nodiscard]] Column first_positions() const;
  [[nodiscard]] Aggregation::State& state() { return state_; }
  [[nodiscard]] size_t bytes() const {
    return finder_.bytes() + state_.bytes() + first_positions_.size() * sizeof(int64_t);
  }

 private:
  // The result lasts until the next call.
  GroupedRows find(std::span<const Column> keys, const uint8_t* active, size_t size);
  // The same for groups that were made elsewhere: their keys, and then their first positions.
  GroupedRows find_exported(std::span<const Column> exported);
  [[nodiscard]] std::vector<Column> export_keys();

  size_t key_count_;
  Grouping grouping_;
  bool tracks_order_;
  GroupFinder finder_;
  std::vector<Column> run_keys_;
  std::vector<Column> last_keys_;
  size_t runs_ = 0;
  Vector<uint32_t> offsets_;
  Vector<int64_t> first_positions_;
  Aggregation::State state_;
};

}  // namespace spl
