// The aggregates: of a sequence, inside groups, and of their own arguments.
#include "data/column_blend.h"
#include "data/value_text.h"
#include "exec/aggregates/accumulators.h"
#include "exec/context.h"
#include "library/grouping/reduce.h"
#include "library/sequences/joining.h"

namespace spl {
namespace {

Aggregate sum(const Call& call, const Settings& /*settings*/) {
  return {{call.argument(0)}, sum_accumulator, "sum", kSum};
}
Aggregate average(const Call& call, const Settings& /*settings*/) {
  return {{call.argument(0)}, sum_accumulator, "sum", kAverage};
}
Aggregate count(const Call& call, const Settings& /*settings*/) {
  return {{call.argument(0)}, count_accumulator, "count"};
}
Aggregate distinct_count(const Call& call, const Settings& /*settings*/) {
  return {.inputs = {call.argument(0)},
          .start = distinct_count_accumulator,
          .family = "icount",
          .keeps_values = true};
}

template <bool kIsMax>
Aggregate extreme(const Call& call, const Settings& /*settings*/) {
  return {{call.argument(0)}, [] { return extreme_accumulator(kIsMax); }, kIsMax ? "max" : "min"};
}

Aggregate winners(std::vector<const Node*> keys, const Node* given, TopRule rule) {
  rule.keys = keys.size();
  keys.push_back(given);
  return {.inputs = std::move(keys),
          .start = [rule] { return top_accumulator(rule); },
          .keeps_members = given == nullptr};
}

Aggregate least(const Call& call, const Settings& settings) {
  if (!call.has('0')) return extreme<false>(call, settings);
  return winners({call.argument(0)}, call.argument(0), {.count = 1, .gives_one = true, .keeps_nulls = true});
}

template <bool kIsMax>
Aggregate extreme_member(const Call& call, const Settings& /*settings*/) {
  return winners({call.argument(0)}, nullptr,
                 {.count = 1,
                  .largest = kIsMax,
                  .ties = call.has('a') ? TopRule::Ties::Ranks : TopRule::Ties::Cut,
                  .gives_one = !call.has('a'),
                  .prefers_last = call.has('z')});
}

Aggregate top(const Call& call, const Settings& settings) {
  const int64_t n = std::max(settings(call.argument(0)).to_long(), -INT64_MAX);
  const bool gives_members = call.section_count() > 1;
  const std::vector<const Node*> keys =
      gives_members && !call.section(1).empty() ? call.items(1) : std::vector{call.argument(1)};
  // A constant takes the first rows, or the last.
  const bool is_constant = keys[0] != nullptr && keys[0]->is(Expression::Kind::Number);
  TopRule rule{.count = static_cast<size_t>(std::abs(n)),
               .largest = n < 0,
               .prefers_last = is_constant && n < 0,
               .keeps_nulls = call.has('0')};
  rule.gives_one = rule.count == 1 && call.has('1');
  if (call.has('i')) {
    rule.ties = TopRule::Ties::DenseRanks;
  } else if (call.has('r') || (rule.count == 1 && !rule.gives_one && !call.has('2') && !is_constant)) {
    rule.ties = TopRule::Ties::Ranks;
  }
  return winners(keys, gives_members ? nullptr : call.argument(call.count() - 1 > 0 ? call.count() - 1 : 1),
                 rule);
}

Aggregate collecting(const Node* input, std::function<Value(const Column&)> of_list) {
  const auto reduce_lists = [of_list = std::move(of_list)](const Ref<Lists>& lists) {
    Column results;
    for (size_t list = 0; list < lists->size(); ++list)
      results.push_back(lists->length(list) > 0 ? of_list(lists->members_of(list)) : Value());
    return results;
  };
  return {.inputs = {input},
          .start = [reduce_lists] { return collecting_accumulator(reduce_lists); },
          .keeps_values = true};
}

Aggregate median(const Call& call, const Settings& settings) {
  const bool has_cut = call.count() > 0 && call.section(0)[0].size() > 1;
  const Value k = has_cut ? settings(call.slot(0, 0, 0)) : Value(1);
  const int64_t n = has_cut && call.slot(0, 0, 1) != nullptr ? settings(call.slot(0, 0, 1)).to_long() : 2;
  constexpr int64_t kMostParts = 1'000'000;
  if (n < 2 || n > kMostParts || (!k.is_null() && (k.to_long() < 1 || k.to_long() > n))) {
    fail("median(k:n) needs n from 2 to {}, and k from 1 to n", kMostParts);
  }
  const Node* input = call.argument(has_cut || call.count() > 1 ? 1 : 0);
  if (!k.is_null() && n < kQuantileParts) {
    return {.inputs = {input},
            .start = quantile_accumulator,
            .family = "median",
            .variant = static_cast<int>(k.to_long() * kQuantileParts + n),
            .keeps_values = true};
  }
  return collecting(input, [k, n](const Column& values) {
    return k.is_null() ? sequence_of(quantiles(values, std::nullopt, n))
                       : quantiles(values, k.to_long(), n).get(0);
  });
}

Aggregate variance(const Call& call, Frame& /*frame*/) {
  return {{call.argument(0)}, variance_accumulator, "var", call.has('s') ? 1 : 0};
}

Aggregate concatenation(const Call& call, Frame& frame) {
  return collecting(call.argument(0),
                    [&call, &cancel = frame.services().cancel,
                     separator = Value(call.has('c') ? "," : to_text(value_of(call.slot(1, 0), frame)))](
                        const Column& values) { return joined_members(call, separator, values, cancel); });
}

class Iteration final : public Accumulator {
 public:
  Iteration(Ref<Context> context, const Node& step, Value initial)
      : context_(std::move(context)), step_(step), initial_(std::move(initial)) {}

  void grow(size_t groups) override { values_.resize(groups, initial_); }
  void add(const GroupedRows& rows, std::span<const Column> inputs) override {
    Frame frame = context_->frame(false);
    Loop loop(frame, inputs[0]);
    loop.scope().has_positions = false;
    rows.each([&](size_t row, uint32_t group) {
      loop.scope().previous = &values_[group];
      values_[group] = step_.eval(loop.at(row));
    });
  }
  Column result(int /*variant*/) override {
    Column results;
    for (const Value& value : values_) results.push_back(value);
    return results;
  }
  [[nodiscard]] size_t bytes() const override { return values_.size() * sizeof(Value); }
  std::vector<Column> export_state() override { fail_internal("iterate has no state to combine"); }
  void combine(const GroupedRows& /*rows*/, std::span<const Column> /*state*/) override {
    fail_internal("iterate has no state to combine");
  }

 private:
  Ref<Context> context_;
  const Node& step_;
  Value initial_;
  Vector<Value> values_;
};

Aggregate iteration(const Call& call, Frame& frame) {
  const auto start = [context = make<Context>(frame, call), &call,
                      initial = value_of(call.argument(1), frame)] {
    return std::make_unique<Iteration>(context, *call.argument(0), initial);
  };
  return {.inputs = {nullptr}, .start = start, .needs_order = true};
}

// sum(x1,x2,...), or sum(A).
Function of_arguments(std::string_view name, std::string_view doc, Example example,
                      MakeAggregate make_aggregate) {
  const auto on_values = [make_aggregate](const Arguments& arguments) {
    Column values;
    for (const Value& value : arguments.values) values.push_back(value);
    if (arguments.size() == 1 && arguments[0].is(Type::Sequence))
      values = arguments[0].as_sequence().members();
    const std::array<uint32_t, 2> offsets = {0, static_cast<uint32_t>(values.size())};
    return reduce(offsets, values, make_aggregate(arguments.call, nullptr)).get(0);
  };
  const auto on_columns = [make_aggregate](const ArgumentColumns& arguments) -> std::optional<Column> {
    const Type type = arguments[0].type();
    const auto is_alike = [&](const Column& column) {
      return column.type() == type || (is_integer(type) && is_integer(column.type()));
    };
    if (type > Type::DateTime || !std::ranges::all_of(arguments.values, is_alike)) return std::nullopt;
    Vector<uint32_t> offsets(arguments[0].size() + 1);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint32_t>(i * arguments.size());
    return reduce(offsets, interleaved(arguments.values), make_aggregate(arguments.call, nullptr));
  };
  return scalar({.name = name, .params = "x,... | A", .doc = doc, .example = example}, on_values, on_columns);
}

}  // namespace

void add_aggregates(Library& library) {
  const auto inspecting = [](std::string_view name, std::string_view doc, Example example) {
    return Signature{
        .name = name, .params = "x", .doc = doc, .example = example, .receiving = Receiving::Inspects};
  };
  add_aggregate(
      library,
      inspecting("sum", "The sum of x, or of the members. Nulls are skipped, and a sum of none is null.",
                 {"=[1,2,null].sum()", "3"}),
      {"=[1,2,3].groups(~%2;sum(~):s).(s)", "[2,4]"}, sum);
  add_aggregate(
      library,
      inspecting("avg", "The mean of x, or of the members, skipping nulls.", {"=[1,2,null].avg()", "1.5"}),
      {"=[1,2,4].groups(~%2;avg(~):a).(a)", "[3,1]"}, average);
  add_aggregate(library,
                inspecting("count", "How many x, or members, are neither null nor false.",
                           {"=[4,7,9].count(~>5)", "2"}),
                {"=[1,2,3].groups(~%2;count(1):n).(n)", "[1,2]"}, count);
  Signature min = inspecting("min", "The least x, or member, skipping nulls.", {"=[4,null,2].min()", "2"});
  min.options = {{'0', "Do not skip nulls: null is the least."}};
  add_aggregate(library, min, {"=[1,2,3].groups(~%2;min(~):m).(m)", "[2,1]"}, least);
  add_aggregate(library, inspecting("max", "The greatest x, or member.", {"=[4,null,2].max()", "4"}),
                {"=[1,2,3].groups(~%2;max(~):m).(m)", "[2,3]"}, extreme<true>);
  Signature icount = inspecting("icount", "How many distinct x, or members, are neither null nor false.",
                                {"=[4,4,2,null].icount()", "2"});
  icount.options = {{'o', "A hint that equal values are neighbours."},
                    {'n', "A hint that the values are small integers."},
                    {'b', "The same."}};
  add_aggregate(library, icount, {"=[1,1,2,3].groups(~%2;icount(~):n).(n)", "[1,2]"}, distinct_count);

  const std::vector<OptionHelp> ties = {{'1', "The first such member, as without it."},
                                        {'a', "All such members."},
                                        {'z', "The last, or with @a the last first."}};
  add_aggregate(library,
                {.name = "minp",
                 .params = "x",
                 .options = ties,
                 .doc = "The first member with the least x.",
                 .example = {R"(=["fig","kiwi"].minp(len(~)))", R"("fig")"},
                 .receiving = Receiving::Passes},
                {"=[3,2,1].groups(~%2;minp(~):m).(m)", "[2,1]"}, extreme_member<false>);
  add_aggregate(library,
                {.name = "maxp",
                 .params = "x",
                 .options = ties,
                 .doc = "The first member with the greatest x.",
                 .example = {R"(=["fig","kiwi"].maxp(len(~)))", R"("kiwi")"},
                 .receiving = Receiving::Passes},
                {"=[3,2,1].groups(~%2;maxp(~):m).(m)", "[2,3]"}, extreme_member<true>);
  add_aggregate(library,
                {.name = "top",
                 .params = "n,x | n;x,... | n,y,x",
                 .required = 1,
                 .options = {{'1', "For n of 1 or -1, one value and not a sequence."},
                             {'2', "For n of 1 or -1, leave out ties."},
                             {'0', "Do not skip nulls."},
                             {'r', "Up to rank n, with all ties."},
                             {'i', "Up to dense rank n, with all ties."}},
                 .doc = "The n least x, or with `;` the members that have them, or the x of the n least y. A "
                        "negative n gives the greatest.",
                 .example = {"=[5,9,2,7].top(-2)", "[9,7]"},
                 .receiving = Receiving::Passes},
                {"=[5,9,2,7].groups(~%2;top(2,~):t).(t)", "[[2],[5,7]]"}, top);
  add_aggregate(library,
                {.name = "median",
                 .params = "k:n,x",
                 .doc = "The median of x, or the value k/n of the way up. With no k, all n-1 such values.",
                 .example = {"=[1,9,4,20].median()", "6.5"},
                 .receiving = Receiving::Inspects},
                {"=[1,9,4,3].groups(~%2;median(,~):m).(m)", "[4,3]"}, median);

  library.add({.signature = {.receiver = "aggregate",
                             .name = "var",
                             .params = "x",
                             .required = 1,
                             .options = {{'s', "Of a sample: divide by n-1."}},
                             .doc = "The variance of x.",
                             .example = {"=[1,3].groups(;var(~):v).v", "1"}},
               .as_aggregate = variance});
  library.add({.signature = {.receiver = "aggregate",
                             .name = "concat",
                             .params = "x;d",
                             .required = 1,
                             .options = {{'c', "Put commas between."},
                                         {'q', "Put text in double quotes."},
                                         {'i', "Put text in single quotes."},
                                         {'n', "Put each x on a line."}},
                             .doc = "Each x as text, with d between.",
                             .example = {R"(=[1,2].groups(;concat(~;"-"):c).c)", R"("1-2")"}},
               .as_aggregate = concatenation});
  library.add(
      {.signature =
           {.receiver = "aggregate",
            .name = "iterate",
            .params = "x,a",
            .required = 1,
            .doc = "Evaluates x for each row of the group, where ~~ is the last result and starts as a.",
            .example = {"=[2,3,4].groups(;iterate(~~*~,1):p).p", "24"}},
       .as_aggregate = iteration});

  library.add(
      of_arguments("sum", "The sum of the arguments, or of one sequence.", {"=sum(1,null,2)", "3"}, sum));
  library.add(of_arguments("avg", "The mean of the arguments, or of one sequence.", {"=avg(1,null,2)", "1.5"},
                           average));
  library.add(of_arguments("count",
                           "How many arguments, or members of one sequence, are neither null nor false.",
                           {"=count(1,null,2)", "2"}, count));
  library.add(of_arguments(
      "icount", "How many distinct arguments, or members of one sequence, are neither null nor false.",
      {"=icount(4,null,4,2)", "2"}, distinct_count));
  library.add(of_arguments("min", "The least of the arguments, or of one sequence.", {"=min(3,null,2)", "2"},
                           extreme<false>));
  library.add(of_arguments("max", "The greatest of the arguments, or of one sequence.",
                           {"=max(3,null,2)", "3"}, extreme<true>));
}

}  // namespace spl
