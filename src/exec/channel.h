// A Channel is a pipeline with no source of its own: cursors push copies of their rows into it, on whichever
// threads they run. That is how one scan gives many results.
#pragma once

#include "exec/cursor.h"

namespace spl {

class Channel final : public Pipeline {
 public:
  explicit Channel(Workspace& workspace, Shape input = {}) : Pipeline(workspace), input_(std::move(input)) {}

  [[nodiscard]] std::string describe() const override { return "channel"; }
  [[nodiscard]] std::string_view receiver() const override { return "ch"; }

  void attach(Ref<Step> step) override;
  Value consume(Consumer consumer, const Node& call) override;
  // Ends the channel. Null if it was given no consumer.
  Value result();

  // For a step that pushes rows of this shape: a channel with several such steps relies on no order.
  void add_feeder(const Shape& shape);
  Concurrency begin();
  void end();
  // As for a Step.
  bool list_gatherers(std::vector<Gatherer*>& gatherers) const;
  [[nodiscard]] FieldSet needs() const { return fields_wanted(steps_, {})[0]; }
  // The stage takes rows and emits none. It counts as of a step with the concurrency that begin() gave.
  [[nodiscard]] std::unique_ptr<Stage> open();

 private:
  class Inlet;

  [[nodiscard]] const Shape& input_shape() const override { return input_; }

  Shape input_;
  size_t feeders_ = 0;
  std::function<Value()> make_result_;
  std::optional<Value> result_;
  bool is_parallel_ = true;
  bool is_beginning_ = false;
  std::atomic<bool> is_open_ = false;
  std::unique_ptr<Stage> only_inlet_;  // For steps that must see every row in order.
};

// A new channel that gets all the rows that pass.
Ref<Channel> branch_of(Pipeline& source);

// Copies the rows that pass into the channels.
Ref<Step> push_step(const Shape& shape, std::vector<Ref<Channel>> channels);

}  // namespace spl
