// Making cursors of sequences and of other cursors, and reading them.
#include "base/workers.h"
#include "data/absorb.h"
#include "exec/fetch.h"
#include "exec/joins/order_check.h"
#include "exec/sorting/external.h"
#include "expr/field_list.h"
#include "library/cursors/parts.h"
#include "library/joins/join_parts.h"
#include "library/rows/delayed.h"
#include "library/storage/table_cursor.h"

namespace spl {
namespace {

Value sequence_cursor(const Call& call, Frame& frame, const Value& receiver) {
  Workspace& workspace = frame.workspace();
  const Ref<Schema> schema = cursor_of(workspace, receiver)->shape().schema;
  const Node* first = call.argument(0);
  const bool names_column = first != nullptr && first->name() && first->storage(frame) == nullptr && schema &&
                            schema->find(*first->name());
  if (call.section_count() > 1 || names_column) return Value(memory_cursor(call, frame, receiver));
  const Parting parting(call, item_at(call, 0, 0), frame);
  std::vector<Symbol> order;
  if (parting.leader && schema)
    order.push_back(
        schema->names()[call.argument(1) != nullptr ? field_named(*call.argument(1), *schema) : 0]);
  const Column& members = receiver.as_sequence().members();
  require_order(members, order);
  return Value(
      parting.cursor(workspace, sequence_feed(workspace, members, schema, std::move(order), call.has('p'))));
}

Value fetch(const Call& call, Frame& frame, const Value& receiver) {
  Cursor& cursor = *receiver.as_object<Cursor>();
  const Value count = value_of(call.argument(0), frame);
  Value rows;
  if (call.slot(1, 0) != nullptr) {
    rows = fetch_run(cursor, *call.slot(1, 0), frame, call.has('0'));
  } else if (!count.is_null() || call.has('0')) {
    rows = fetch_rows(cursor, count.is_null() ? UINT64_MAX : std::max<int64_t>(count.to_long(), 0),
                      call.has('0'));
  } else {
    const Consumer consumer = fetch_consumer(frame.services().counters);
    cursor.drain(consumer.steps, user_of(call));
    rows = consumer.result();
  }
  if (call.has('x')) cursor.close(user_of(call));
  return rows;
}

Value skip(const Call& call, Frame& frame, const Value& receiver) {
  Cursor& cursor = *receiver.as_object<Cursor>();
  if (call.slot(1, 0) != nullptr) {
    const Value run = fetch_run(cursor, *call.slot(1, 0), frame);
    return Value(static_cast<int64_t>(run.is_null() ? 0 : run.as_sequence().size()));
  }
  const Value count = value_of(call.argument(0), frame);
  if (!count.is_null())
    return Value(static_cast<int64_t>(skip_rows(cursor, std::max<int64_t>(count.to_long(), 0))));
  const Consumer consumer = count_consumer();
  cursor.drain(consumer.steps, user_of(call));
  return consumer.result();
}

Value sort(const Call& call, Frame& frame, const Value& given) {
  const Value receiver =
      given.as_object<Pipeline>() != nullptr ? given : Value(join_input(call, frame, given));
  Pipeline& pipeline = *receiver.as_object<Pipeline>();
  const std::vector<const Node*> keys = call.items(0);
  if (std::ranges::count(keys, nullptr) > 0) fail("sortx lacks a key");
  auto* cursor = receiver.as_object<Cursor>();
  if (cursor != nullptr && !cursor->has_steps() && !call.has('0') &&
      rises_by(pipeline.shape(), keys, frame)) {
    return Value(cursor->hand_over(user_of(call)));
  }
  return pipeline.consume(sort_consumer(make<Context>(frame, call), pipeline.shape(), keys, call.has('0')),
                          call);
}

Value iterate(const Call& call, Frame& frame, const Value& receiver) {
  const Mentions mentions(call.slots());
  if (mentions.rows_back > 0 || mentions.rows_ahead > 0) {
    throw Error("a cursor's iterate cannot see neighbouring rows", "Put them in a field first, with derive.");
  }
  struct Fold {
    Fold(Frame& at, const Call& call)
        : context(make<Context>(at, call)), result(value_of(call.argument(1), at)) {
      loop.scope().previous = &result;
    }
    Ref<Context> context;
    Value result;
    Frame frame = context->frame(false);
    Loop loop{frame, Column()};
    uint64_t rows = 0;
    bool has_stopped = false;
  };
  const auto fold = std::make_shared<Fold>(frame, call);
  const auto take = [fold, &call](const Batch& batch, const Flow& /*flow*/) {
    Loop& loop = fold->loop;
    loop.load(active_members(batch), {.history = 0, .members_before = fold->rows});
    fold->rows += loop.size();
    for (size_t row = 0; row < loop.size() && !fold->has_stopped; ++row) {
      fold->has_stopped = value_of(call.argument(2), loop.at(row)).is_true();
      if (!fold->has_stopped) fold->result = call.argument(0)->eval(loop.at(row));
    }
  };
  return receiver.as_object<Pipeline>()->consume(
      {{plain_step(Concurrency::Alone, mentions.fields, take)}, [fold] { return fold->result; }}, call);
}

Ref<Cursor> concatenation(const Call& call, Frame& frame, const Value& receiver) {
  std::vector<Ref<Cursor>> cursors;
  for (size_t i = 0; i < receiver.as_sequence().size(); ++i) {
    cursors.push_back(cursor_of(frame.workspace(), receiver.as_sequence().get(i))->hand_over(user_of(call)));
  }
  const size_t parts = call.function_name().ends_with("cursor") ? cursors.size() : 1;
  return make<Cursor>(frame.workspace(), concatenated_feed(std::move(cursors)), std::max<size_t>(parts, 1));
}

Value reparted(const Call& call, Frame& frame, const Value& receiver) {
  const Value count = value_of(call.argument(0), frame);
  const bool is_multiple = call.has('m') || call.function_name() == "mcursor" || !count.is_null();
  Ref<Cursor> cursor = receiver.as_object<Cursor>()->hand_over(user_of(call));
  cursor->parts = !is_multiple      ? 1
                  : count.is_null() ? frame.services().workers.available()
                                    : std::clamp<int64_t>(count.to_long(), 1, kMostParts);
  return Value(std::move(cursor));
}

}  // namespace

void add_reading(Library& library) {
  library.add(consuming({.receiver = "A",
                         .name = "cursor",
                         .params = "k:n | mcs,K:K,... | x:C,...;w:T:z,...;k:n",
                         .options = {kMulticursor,
                                     {'p', "Keep equal values of the first field in one part."},
                                     {'v', "A hint; batches are columns unasked."}},
                         .doc = "A cursor over the members, over part k of n, or cut in step with mcs. On a "
                                "table it also takes a stored table's columns and filters.",
                         .example = {"=[1,2,3,4].cursor(2:2).fetch()", "[3,4]"}},
                        sequence_cursor));
  library.add(consuming({.receiver = "cs",
                         .name = "fetch",
                         .params = "n;x",
                         .options = {{'0', "Leave the rows in the cursor."},
                                     {'x', "Close the cursor afterwards."},
                                     {'o', "A hint; records are not copied again."}},
                         .doc = "The next n rows, or all, or the next run of equal x. If x is a condition, "
                                "up to the next row where it holds. Null if none are left.",
                         .example = {"=[1,2,3].cursor().fetch(2)", "[1,2]"}},
                        fetch));
  library.add(consuming({.receiver = "cs",
                         .name = "skip",
                         .params = "n;x",
                         .doc = "Passes over the rows that fetch would give, and counts them.",
                         .example = {"=[1,2,3].cursor().skip()", "3"}},
                        skip));
  library.add(consuming({.receiver = "cs",
                         .name = "close",
                         .doc = "Ends the cursor.",
                         .example = {"=[1].cursor()\n>A1.close()\n=A1.fetch()", "null"}},
                        [](const Call& call, Frame& /*frame*/, const Value& receiver) {
                          receiver.as_object<Cursor>()->close(user_of(call));
                          return Value();
                        }));
  library.add(consuming({.receiver = "cs",
                         .name = "reset",
                         .doc = "Takes the cursor back to its first row.",
                         .example = {"=[1,2].cursor()\n>A1.skip()\n=A1.reset().fetch()", "[1,2]"}},
                        [](const Call& /*call*/, Frame& /*frame*/, const Value& receiver) {
                          receiver.as_object<Cursor>()->reset();
                          return receiver;
                        }));
  library.add(consuming(
      {.receiver = "cs ch f",
       .name = "sortx",
       .params = "x,...;n",
       .required = 1,
       .options = {{'0', "Put nulls last."},
                   {'n', "A hint that x is a positive integer."},
                   {'g', "A hint that n parts the keys."}},
       .doc = "A cursor of the rows, or of a bin file's, sorted stably by x. It spills to disk when memory "
              "runs short; n is only a hint.",
       .example = {"=[2,3,1].cursor().sortx(-~).fetch()", "[3,2,1]"}},
      sort));
  library.add(consuming({.receiver = "cs ch",
                         .name = "iterate",
                         .params = "x,a,c",
                         .required = 1,
                         .doc = "Evaluates x for each row, where ~~ is the last result and starts as a, "
                                "until c holds. Gives the last result.",
                         .example = {"=[2,3,4].cursor().iterate(~~*~,1)", "24"}},
                        iterate));
  const auto joined = [](const Call& call, Frame& frame, const Value& receiver) {
    return Value(concatenation(call, frame, receiver));
  };
  for (const auto& [name, example] : {std::pair{"conj", "=[[1].cursor(),[2].cursor()].conj().fetch()"},
                                      {"conjx", "=[[1].cursor(),[2].cursor()].conjx().fetch()"},
                                      {"cursor", "=[[1].cursor(),[2].cursor()].cursor().fetch()"},
                                      {"mcursor", "=[[1].cursor(),[2].cursor()].mcursor().fetch()"}}) {
    library.add(consuming({.receiver = "CS",
                           .name = name,
                           .options = {kMulticursor},
                           .doc = "The rows of the cursors, one after another.",
                           .example = {example, "[1,2]"}},
                          joined));
  }
  for (const auto& [name, example] : {std::pair{"cursor", "=[1,2].cursor().cursor@m(2).fetch()"},
                                      {"mcursor", "=[1,2].cursor().mcursor(2).fetch()"}}) {
    library.add(consuming({.receiver = "cs",
                           .name = name,
                           .params = "n",
                           .options = {kMulticursor},
                           .doc = "The same rows as a multicursor of n parts, or as a plain cursor.",
                           .example = {example, "[1,2]"}},
                          reparted));
  }
}

}  // namespace spl
