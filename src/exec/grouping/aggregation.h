// The expressions y of `groups`, `total` and their kin, taken apart: what to evaluate for each row, which
// accumulators take it, and what is left to compute from their results.
#pragma once

#include "data/stream.h"
#include "expr/aggregate.h"

namespace spl {

class Aggregation {
 public:
  // The accumulators of one thread.
  class State {
   public:
    explicit State(const Aggregation& plan);

    void grow(size_t groups);
    // `inputs` has a column for each of Aggregation::inputs().
    void add(const GroupedRows& rows, std::span<const Column> inputs, const Column& members);
    // The columns of all the accumulators, one after another.
    [[nodiscard]] std::vector<Column> export_state();
    void combine(const GroupedRows& rows, std::span<const Column> state);
    // The same with all of `other`, whose group k is row k. Nothing may be called on it afterwards.
    void merge(const GroupedRows& rows, State& other, Workers& workers);
    // A column for each y. Unless `life` is Passing, records that were kept become lasting.
    [[nodiscard]] std::vector<Column> results(Frame& frame, Store::Life life);
    [[nodiscard]] size_t bytes() const;

   private:
    const Aggregation& plan_;
    size_t groups_ = 0;
    std::vector<std::unique_ptr<Accumulator>> accumulators_;
    std::vector<Column> arguments_;
  };

  Aggregation(Nodes outputs, Frame& frame);

  // None is null.
  [[nodiscard]] const std::vector<const Node*>& inputs() const { return inputs_; }
  [[nodiscard]] bool needs_order() const { return needs_order_; }
  [[nodiscard]] bool keeps_values() const {
    return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.aggregate.keeps_values; });
  }
  [[nodiscard]] size_t output_count() const { return outputs_.size(); }
  [[nodiscard]] Effects effects() const { return effects_of(outputs_); }
  // The fields that it reads of each row.
  [[nodiscard]] const FieldSet& fields() const { return fields_; }

  struct LoneTop {
    const Node* call;
    const Node* key;  // The first.
    size_t count;
    bool largest;
  };
  // Set if all that it needs are the members with the best few keys that are not null, and their ties.
  [[nodiscard]] std::optional<LoneTop> lone_top() const;

  // Each y for each of these lists, as Passing values. Requires: holds_lists().
  [[nodiscard]] std::vector<Column> of_lists(const Column& lists, Frame& frame) const;

  // Whether an aggregate stands in `node`, outside the arguments of loop functions.
  static bool has_aggregate(const Node& node);

 private:
  static constexpr size_t kMember = SIZE_MAX;

  struct Slot {
    Aggregate aggregate;
    std::vector<size_t> inputs;  // Into inputs_, or kMember.
    const Node* call;
    size_t state_columns = 0;
  };
  struct Result {
    const Node* node;
    size_t slot;
    int variant;
  };

  void take_apart(const Node& node, Frame& frame);
  size_t add_slot(Aggregate aggregate, const Node& call);
  size_t add_input(const Node* node);

  std::vector<const Node*> outputs_;
  std::vector<Symbol> assigned_;
  std::vector<const Node*> inputs_;
  std::vector<Slot> slots_;
  std::vector<Result> results_;
  std::optional<size_t> first_member_;  // The slot that keeps it, if a y reads it beside an aggregate.
  FieldSet fields_;
  bool needs_order_ = false;
};

}  // namespace spl
