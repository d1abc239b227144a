#include "exec/channel.h"

namespace spl {

// The channel's own stages, run inside a stage of the cursor.
class Channel::Inlet final : public Stage {
 public:
  explicit Inlet(Channel& channel) : channel_(channel), positions_(channel.steps_.size(), 0) {
    const std::vector<FieldSet> wanted = fields_wanted(channel.steps_, {});
    for (size_t i = 0; i < channel.steps_.size(); ++i) {
      stages_.push_back(channel.steps_[i]->open(wanted[i + 1]));
      pointers_.push_back(stages_.back().get());
    }
  }

  void push(Batch batch, const Flow& flow) override {
    if (channel_.result_) fail("rows were pushed into a channel after its result was taken");
    if (channel_.is_parallel_ && std::exchange(is_between_morsels_, false))
      std::ranges::fill(positions_, flow.position);
    Flow(pointers_, positions_.data(), discard_).emit(std::move(batch));
  }

  void flush(const Flow& /*flow*/) override {
    is_between_morsels_ = true;
    for (size_t i = 0; i < stages_.size(); ++i) Flow(pointers_, positions_.data(), discard_).flush(i);
  }

 private:
  Channel& channel_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::vector<Stage*> pointers_;
  std::vector<uint64_t> positions_;
  const Flow::Outlet discard_ = [](const Batch&) {};
  bool is_between_morsels_ = true;
};

namespace {

// Lends the one inlet of an ordered channel, which is flushed only when the result is taken.
struct SharedInlet final : Stage {
  explicit SharedInlet(Stage& inlet) : inlet(inlet) {}
  void push(Batch batch, const Flow& flow) override { inlet.push(std::move(batch), flow); }
  Stage& inlet;
};

class PushStep final : public Step {
 public:
  PushStep(const Shape& input, std::vector<Ref<Channel>> channels)
      : Step(input), channels_(std::move(channels)) {
    for (const Ref<Channel>& channel : channels_) channel->add_feeder(input);
  }

  Concurrency begin() override {
    Concurrency result = Concurrency::Parallel;
    for (const Ref<Channel>& channel : channels_) result = std::max(result, channel->begin());
    return result;
  }
  void end() override {
    for (const Ref<Channel>& channel : channels_) channel->end();
  }
  [[nodiscard]] FieldSet needs(const FieldSet& wanted) const override {
    FieldSet fields = wanted;
    for (const Ref<Channel>& channel : channels_) fields.add(channel->needs());
    return fields;
  }
  std::unique_ptr<Stage> open(const FieldSet& /*wanted*/) override {
    auto stage = std::make_unique<Copier>();
    for (const Ref<Channel>& channel : channels_) stage->inlets.push_back(channel->open());
    return stage;
  }
  bool list_gatherers(std::vector<Gatherer*>& gatherers) override {
    return std::ranges::all_of(
        channels_, [&](const Ref<Channel>& channel) { return channel->list_gatherers(gatherers); });
  }
  void list_references(const Visitor& visit) const override {
    for (const Ref<Channel>& channel : channels_) visit(channel.get());
  }

 private:
  struct Copier final : Stage {
    void push(Batch batch, const Flow& flow) override {
      for (const auto& inlet : inlets) inlet->push(batch, flow);
      flow.emit(std::move(batch));
    }
    void flush(const Flow& flow) override {
      for (const auto& inlet : inlets) inlet->flush(flow);
    }
    std::vector<std::unique_ptr<Stage>> inlets;
  };

  std::vector<Ref<Channel>> channels_;
};

}  // namespace

void Channel::attach(Ref<Step> step) {
  if (make_result_) fail("this channel has its last step already");
  if (is_open_) fail("a step cannot be attached to a channel once its cursor is being read");
  Pipeline::attach(std::move(step));
}

Value Channel::consume(Consumer consumer, const Node& /*call*/) {
  for (Ref<Step>& step : consumer.steps) attach(std::move(step));
  make_result_ = std::move(consumer.result);
  return Value(Ref<Channel>(this));
}

void Channel::add_feeder(const Shape& shape) {
  if (++feeders_ == 1 && steps_.empty()) input_ = shape;
  if (feeders_ == 1) return;
  if (!steps_.empty() && (!input_.order.empty() || input_.schema)) {
    const bool is_alike = input_.order.empty() && shape.schema &&
                          shape.schema->names() == input_.schema->names() && shape.passing == input_.passing;
    if (!is_alike)
      throw Error("this channel's steps were made for the rows of another cursor",
                  "Push all the cursors into it before attaching steps.");
  } else {
    input_ = {};
  }
}

Concurrency Channel::begin() {
  if (std::exchange(is_beginning_, true)) fail("a channel cannot be pushed into itself");
  Concurrency result = feeders_ > 1 ? Concurrency::Alone : Concurrency::Parallel;
  for (const Ref<Step>& step : steps_) result = std::max(result, step->begin());
  is_beginning_ = false;
  if (!is_open_) is_parallel_ = result == Concurrency::Parallel;
  return is_parallel_ ? result : std::max(result, Concurrency::Ordered);
}

bool Channel::list_gatherers(std::vector<Gatherer*>& gatherers) const {
  return std::ranges::all_of(steps_, [&](const Ref<Step>& step) {
    return step->is_repeatable() || step->list_gatherers(gatherers);
  });
}

void Channel::end() {
  if (is_beginning_) return;
  for (const Ref<Step>& step : steps_) step->end();
}

std::unique_ptr<Stage> Channel::open() {
  is_open_ = true;
  if (is_parallel_) return std::make_unique<Inlet>(*this);
  if (!only_inlet_) only_inlet_ = std::make_unique<Inlet>(*this);
  return std::make_unique<SharedInlet>(*only_inlet_);
}

Value Channel::result() {
  if (result_) return *result_;
  if (only_inlet_) {
    begin();
    only_inlet_->flush(Flow({}, nullptr, {}));
    end();
  }
  return *(result_ = make_result_ ? make_result_() : Value());
}

Ref<Channel> branch_of(Pipeline& source) {
  Ref<Channel> channel = make<Channel>(source.workspace);
  source.attach(push_step(source.shape(), {channel}));
  return channel;
}

Ref<Step> push_step(const Shape& shape, std::vector<Ref<Channel>> channels) {
  return make<PushStep>(shape, std::move(channels));
}

}  // namespace spl
