// Filters, and the channels that give one scan many results.
#include "data/column_blend.h"
#include "data/order.h"
#include "exec/channel.h"
#include "exec/fetch.h"
#include "library/files/exporting.h"
#include "library/rows/delayed.h"

namespace spl {
namespace {

Ref<Channel> channel_in(const Value& value) {
  auto* channel = value.as_object<Channel>();
  if (channel == nullptr) fail_expected("a channel", value);
  return Ref<Channel>(channel);
}

// A channel, or a file, which gets a channel that writes it as a bin file when the stream ends.
Ref<Channel> branch_to(const Call& call, Frame& frame, const Value& target, const Shape& shape,
                       std::vector<Ref<Channel>>& to_finish) {
  if (target.as_object<FileHandle>() == nullptr) return channel_in(target);
  const Ref<Channel>& channel = to_finish.emplace_back(make<Channel>(frame.workspace(), shape));
  channel->consume(bin_file_consumer(frame.workspace(), *target.as_object<FileHandle>(), shape, false), call);
  return channel;
}

// Sends each row to the branch of its number, from 1, or for a filter each row that fails to the one branch.
void attach_routing(const Call& call, Frame& frame, Pipeline& pipeline, const Column& targets,
                    bool is_filter) {
  const Shape shape = pipeline.shape();
  const Node* x = call.argument(0);
  // The value of x travels beside the row, so that it is evaluated once.
  const Ref<Schema> pair = make<Schema>(std::vector{Symbol("row"), Symbol("x")});
  const auto tag = [x, pair](Loop& loop, const Flow& flow) {
    Column values = loop.evaluate(x);
    flow.emit({Column::records(
                   store_of(pair, {loop.members(), std::move(values)}, loop.size(), Store::Life::Passing), 0,
                   loop.size()),
               loop.active()});
  };
  attach_operation(call, frame, pipeline, {.nodes = {x}, .also_reads = FieldSet::all(), .apply = tag});
  const auto untag = [&](std::function<Mask(const Column&)> takes) {
    Ref<Step> step = plain_step(
        Concurrency::Parallel, {}, [takes = std::move(takes)](const Batch& batch, const Flow& flow) {
          flow.emit(thinned({field_of(batch.members, 0), both(takes(field_of(batch.members, 1)),
                                                              batch.active.data(), batch.members.size())}));
        });
    step->shape = shape;
    return step;
  };
  std::vector<Ref<Channel>> routes;
  std::vector<Ref<Channel>> files;
  for (size_t k = 0; k < targets.size(); ++k) {
    const Ref<Channel>& route = routes.emplace_back(make<Channel>(frame.workspace()));
    route->attach(untag([=](const Column& values) {
      if (is_filter) return negation(values.find_true().data(), values.size());
      Mask takes(values.size());
      for (size_t i = 0; i < values.size(); ++i)
        takes[i] = static_cast<uint8_t>(equal(values.get(i), Value(static_cast<int64_t>(k + 1))));
      return takes;
    }));
    route->attach(push_step(shape, {branch_to(call, frame, targets.get(k), shape, files)}));
  }
  pipeline.attach(push_step({}, std::move(routes)));
  pipeline.attach(
      untag([=](const Column& values) { return is_filter ? values.find_true() : Mask(values.size(), 1); }));
  if (files.empty()) return;
  Ref<Step> finish = plain_step(
      Concurrency::Ordered, FieldSet::all(),
      [](Batch batch, const Flow& flow) { flow.emit(std::move(batch)); },
      [files](const Flow& /*flow*/) {
        for (const Ref<Channel>& file : files) file->result();
      });
  finish->shape = shape;
  pipeline.attach(std::move(finish));
}

void attach_select(const Call& call, Frame& frame, Pipeline& pipeline) {
  if (call.argument(0) == nullptr) return;
  const Node* rejected = call.argument(1) != nullptr ? call.argument(1) : call.slot(1, 0);
  if (rejected != nullptr)
    return attach_routing(call, frame, pipeline, Column::constant(rejected->eval(frame), 1), true);
  pipeline.attach(filter_step(make<Context>(frame, call), pipeline.shape(), *call.argument(0)));
}

void attach_push(const Call& call, Frame& frame, Pipeline& pipeline) {
  std::vector<Ref<Channel>> channels;
  for (const Node* node : call.items(0)) channels.push_back(channel_in(value_of(node, frame)));
  pipeline.attach(push_step(pipeline.shape(), std::move(channels)));
}

Value make_channel(const Call& call, Frame& frame, const Value& /*receiver*/) {
  if (call.argument(0) == nullptr) return Value(make<Channel>(frame.workspace()));
  const Value source = call.argument(0)->eval(frame);
  auto* pipeline = source.as_object<Pipeline>();
  if (pipeline == nullptr) fail_expected("a cursor or a channel", source);
  return Value(branch_of(*pipeline));
}

}  // namespace

void add_branching(Library& library) {
  library.add(delayed(
      {.receiver = "cs ch",
       .name = "select",
       .params = "x,ch | x;f",
       .doc = "Keeps the rows for which x holds. The others go to channel ch or bin file f, if one is given.",
       .example = {"=[1,2,3].cursor().select(~>1).fetch()", "[2,3]"}},
      attach_select));
  library.add(delayed(
      {.receiver = "cs ch",
       .name = "groupn",
       .params = "x;A",
       .required = 1,
       .doc = "Copies each row to the channel or bin file A(x).",
       .example =
           {"=[channel(),channel()].(~.fetch())\n>[1,2,3].cursor().groupn(~%2+1;A1).skip()\n=A1.(~.result())",
            "[[2],[1,3]]"}},
      [](const Call& call, Frame& frame, Pipeline& pipeline) {
        attach_routing(call, frame, pipeline, require_sequence(value_of(call.slot(1, 0), frame)).members(),
                       false);
      }));
  library.add(
      delayed({.receiver = "cs ch",
               .name = "push",
               .params = "ch,...",
               .required = 1,
               .doc = "Copies the rows that pass this point into the channels.",
               .example = {"=channel().total(sum(~))\n>[1,2].cursor().push(A1).skip()\n=A1.result()", "3"}},
              attach_push));
  library.add(special(
      {.name = "channel",
       .params = "cs",
       .doc = "A channel, which gets the rows of cursor or channel cs if that is given.",
       .example = {"=[1,2].cursor()\n=channel(A1).total(max(~))\n=[A1.total(sum(~)),A2.result()]", "[3,2]"},
       .effects = kWrites},
      make_channel));
  library.add(
      consuming({.receiver = "ch",
                 .name = "result",
                 .doc = "Ends the channel, and gives what its last step made.",
                 .example = {"=[1,2].cursor()\n=channel(A1).fetch()\n>A1.skip()\n=A2.result()", "[1,2]"}},
                [](const Call& /*call*/, Frame& /*frame*/, const Value& receiver) {
                  return receiver.as_object<Channel>()->result();
                }));
  library.add(
      consuming({.receiver = "ch",
                 .name = "fetch",
                 .params = "f",
                 .doc = "Makes the rows themselves the channel's result, or writes them to bin file f.",
                 .example = {"=[1,2].cursor()\n=channel(A1).fetch()\n>A1.skip()\n=A2.result()", "[1,2]"}},
                [](const Call& call, Frame& frame, const Value& receiver) {
                  Channel& channel = *receiver.as_object<Channel>();
                  if (call.argument(0) == nullptr) return channel.consume(fetch_consumer(), call);
                  return channel.consume(
                      bin_file_consumer(frame.workspace(), require_file(call.argument(0)->eval(frame)),
                                        channel.shape(), false),
                      call);
                }));
}

}  // namespace spl
