// Many rows from each member: news, and conj on a cursor.
#include <mutex>

#include "base/workers.h"
#include "data/column_blend.h"
#include "expr/sequence_operators.h"
#include "library/rows/delayed.h"
#include "library/sequences/segments.h"
#include "library/tables/dimension.h"
#include "library/tables/inner_loops.h"
#include "library/tables/table_access.h"

namespace spl {
namespace {

using Kind = Expression::Kind;

// How many batches' worth of inner rows are made at once.
constexpr size_t kPieceBatches = 8;

// Some of the rows that news makes.
struct Piece {
  Ref<Schema> schema;
  std::vector<Column> columns;
  size_t first_member;
  Vector<uint32_t> offsets;  // Where the rows of each member start, and where the last ends.
};
using TakePiece = std::function<void(Piece)>;

uint64_t length_of(const Value& list) {
  if (list.is(Type::Sequence)) return list.as_sequence().size();
  if (list.is_null() || list.is(Type::Record)) return list.is_null() ? 0 : 1;
  return static_cast<uint64_t>(std::max<int64_t>(whole_number(list, "a sequence or a count"), 0));
}

// Whether `node` may read the current member of the loop over X through the sequence itself, as in A2.F.
bool may_name_list(const Node& node, const Node* receiver) {
  if (node.is(Kind::Dot) || node.is(Kind::Offset)) {
    const Node& left = node.operand(0);
    const bool is_receiver = receiver != nullptr && left.cell() && left.cell() == receiver->cell();
    if (!left.is(Kind::Member) && !is_receiver) return true;
  }
  return std::ranges::any_of(node.operands(),
                             [&](const NodeRef& operand) { return may_name_list(*operand, receiver); });
}

struct News {
  explicit News(const Call& call)
      : list(call.argument(0)), fields(call.section(1)), nodes(fields.values()), keeps_empty(call.has('1')) {
    if (nodes.empty()) fail("news needs the fields to make, after a semicolon");
    const auto any = [&](auto test) {
      return std::ranges::any_of(nodes, [&](const Node* x) { return x != nullptr && test(*x); });
    };
    if (!any([](const Node& x) { return x.is(Kind::FieldAt); })) schema = make<Schema>(fields.names(nullptr));
    const bool is_new = list->is(Kind::Call) || list->is(Kind::Method) || list->is(Kind::Sequence);
    const Node* receiver = list->cell() == call.operand(0).cell() ? nullptr : &call.operand(0);
    names_list = !is_new && any([&](const Node& x) { return may_name_list(x, receiver); });
    const Mentions mentions(nodes);
    may_cut = mentions.rows_back == 0 && mentions.rows_ahead == 0 &&
              (effects_of(nodes) & (kStateful | kOpaque)) == 0;
    writes = ((effects_of(nodes) | list->effects()) & kWrites) != 0;
  }

  const Node* list;
  FieldList fields;
  std::vector<const Node*> nodes;
  Ref<Schema> schema;  // Null if it depends on the members of X.
  bool keeps_empty;
  bool names_list;
  bool may_cut;  // Whether a long list may be evaluated a part at a time.
  bool writes;
};

// Makes the rows for members of a loop, a bounded number at a time. Each thread has its own.
class Expander {
 public:
  Expander(const News& news, Loop& loop, const TakePiece& take)
      : news_(news),
        loop_(loop),
        take_(take),
        first_(first_row_of(loop)),
        most_rows_(
            std::min(loop.services().batch_rows * kPieceBatches, loop.outer().workspace().morsel_rows)),
        scope_(loop.scope().outer, loop.scope()) {}

  // `lists` has the X of the members from `begin` on.
  void expand(size_t begin, const Column& lists, const uint8_t* active) {
    const Vector<uint64_t> lengths = lengths_of(lists, active);
    const bool keeps_views = lists.holds_lists() && !news_.keeps_empty;
    const bool may_batch = !news_.names_list || keeps_views || is_number(lists.type());
    for (size_t from = 0, to = 0; from < lists.size(); from = to) {
      Vector<uint32_t> offsets(1, 0);
      for (; may_batch && to < lists.size() && offsets.back() + lengths[to] <= most_rows_; ++to)
        offsets.push_back(static_cast<uint32_t>(offsets.back() + lengths[to]));
      if (to > from &&
          (offsets.back() == 0 || expand_batch(begin + from, lists.slice(from, to - from), offsets)))
        continue;
      for (to = std::max(to, from + 1); from < to; ++from) {
        if (lengths[from] > 0) expand_one(begin + from, lists.get(from), true);
      }
    }
  }

  // The only way when something is written: X and then the x, for one member after another.
  void expand_in_turn() {
    const Mask active = loop_.active();
    for (size_t row = 0; row < loop_.size(); ++row) {
      if (!active || active[row] != 0)
        expand_one(row, news_.list->eval(loop_.at(first_ + row)), loop_.outer().must_be_pure);
    }
  }

 private:
  Vector<uint64_t> lengths_of(const Column& lists, const uint8_t* active) const {
    Vector<uint64_t> lengths(lists.size());
    for (size_t i = 0; i < lists.size(); ++i) {
      if (active != nullptr && active[i] == 0) {
        lengths[i] = 0;
        continue;
      }
      const bool is_list = lists.holds_lists() && !(lists.nulls() && lists.nulls()[i] != 0);
      lengths[i] = std::max<uint64_t>(is_list ? lists.lists().length(lists.id(i)) : length_of(lists.get(i)),
                                      news_.keeps_empty ? 1 : 0);
    }
    return lengths;
  }

  // A list for each member, of the length that `offsets` gives it.
  Column as_lists(const Column& lists, const Vector<uint32_t>& offsets) const {
    const size_t total = offsets.back();
    if (lists.holds_lists() && !lists.nulls() && !news_.keeps_empty) {
      const Ref<Lists> packed = packed_lists(lists);
      if (packed->members().size() == total) return news_.names_list ? lists : Column::lists(packed);
    }
    if (news_.names_list && !is_number(lists.type())) return {};
    const Array<uint32_t> rows(total);
    const bool is_one = lists.is_constant() && lists.type() == Type::Sequence;
    if (!lists.holds_lists() && !is_one && !is_number(lists.type())) {
      Column members;
      for (size_t i = 0; i < lists.size(); ++i) {
        if (offsets[i + 1] > offsets[i])
          members.append(members_for(lists.get(i), 0, offsets[i + 1] - offsets[i]));
      }
      return lists_of(offsets, std::move(members));
    }
    for (size_t i = 0; i < lists.size(); ++i) {
      const uint32_t start = lists.holds_lists() ? lists.lists().offsets()[lists.id(i)] : 0;
      for (uint32_t row = offsets[i]; row < offsets[i + 1]; ++row) rows[row] = start + row - offsets[i];
      if (news_.keeps_empty && offsets[i + 1] == offsets[i] + 1 && is_empty(lists, i))
        rows[offsets[i]] = KeyFinder::kMissing;
    }
    if (is_number(lists.type())) return lists_of(offsets, position_column(rows.data(), total));
    return lists_of(offsets, gather_found(is_one ? lists.constant_value().as_sequence().members()
                                                 : lists.lists().members(),
                                          rows.data(), total));
  }

  static bool is_empty(const Column& lists, size_t row) {
    if (!lists.holds_lists()) return length_of(lists.get(row)) == 0;
    return (lists.nulls() && lists.nulls()[row] != 0) || lists.lists().length(lists.id(row)) == 0;
  }

  // Members [begin, begin + count) of what X stands for. An empty X stands for one null, of its kind if
  // possible.
  static Column members_for(const Value& list, uint64_t begin, size_t count) {
    if (length_of(list) > 0)
      return is_number(list.type()) ? counting(static_cast<int64_t>(begin) + 1, count)
                                    : records_in(list).slice(begin, count);
    const Column none = list.is(Type::Sequence) ? list.as_sequence().members() : Column();
    if (!none.holds_records()) return Column::constant({}, 1);
    return Column::records(Ref(&none.store()), Array<uint32_t>(1, 0), 1, Mask(1, 1));
  }

  // False if the members must be taken one by one, which also finds the earliest error.
  bool expand_batch(size_t begin, const Column& lists, const Vector<uint32_t>& offsets) {
    Piece piece{.first_member = begin, .offsets = offsets};
    try {
      const Column inner_lists = as_lists(lists, offsets);
      if (inner_lists.size() == 0) return false;
      scope_.start_batch(first_ + begin, lists.size(), nullptr);
      Frame frame{loop_.outer().environment, &scope_, nullptr, true};
      Loop inner(frame, inner_lists, {});
      evaluate(inner, piece);
    } catch (const Error&) {
      return false;
    }
    take_(std::move(piece));
    return true;
  }

  void expand_one(size_t row, const Value& list, bool must_be_pure) {
    const uint64_t length = std::max<uint64_t>(length_of(list), news_.keeps_empty ? 1 : 0);
    const bool is_whole = list.is(Type::Sequence) && list.as_sequence().size() > 0;
    const size_t step = checked_length(news_.may_cut && !is_whole ? most_rows_ : length);
    scope_.move_to(first_ + row);
    Frame frame{loop_.outer().environment, &scope_, nullptr, must_be_pure};
    for (uint64_t done = 0; done < length; done += step) {
      const auto count = static_cast<uint32_t>(std::min<uint64_t>(step, length - done));
      Loop inner = is_whole ? Loop(frame, list.as_sequence()) : Loop(frame, members_for(list, done, count));
      inner.scope().members_before = done;
      Piece piece{.first_member = row, .offsets = {0, count}};
      evaluate(inner, piece);
      take_(std::move(piece));
    }
  }

  void evaluate(Loop& inner, Piece& piece) const {
    loop_.services().cancel.check();
    piece.schema =
        news_.schema ? news_.schema : make<Schema>(news_.fields.names(schema_of(inner.members()).get()));
    piece.columns = inner.evaluate(news_.nodes, piece.schema.get());
  }

  const News& news_;
  Loop& loop_;
  const TakePiece& take_;
  size_t first_;
  size_t most_rows_;
  Scope scope_;
};

// The pieces in order.
std::vector<Piece> expand_all(const News& news, Loop& loop) {
  std::mutex mutex;
  std::vector<Piece> pieces;
  const TakePiece keep = [&](Piece piece) {
    const std::lock_guard lock(mutex);
    pieces.push_back(std::move(piece));
  };
  const auto expand = [&](size_t /*worker*/, size_t begin, std::span<const Column> lists) {
    Expander(news, loop, keep).expand(begin, lists[0], nullptr);
  };
  if (news.writes || !loop.scan({&news.list, 1}, expand)) {
    if (news.writes && loop.outer().must_be_pure) throw NeedsRowByRow();
    pieces.clear();
    Expander(news, loop, keep).expand_in_turn();
  }
  std::ranges::stable_sort(pieces, {}, &Piece::first_member);
  return pieces;
}

// Where the rows of each of the loop's lists start.
Vector<uint32_t> list_starts(const Loop& loop, std::span<const Piece> pieces) {
  Vector<uint32_t> starts;
  const auto* next = loop.offsets().data();
  uint64_t total = 0;
  for (const Piece& piece : pieces) {
    for (; *next < piece.first_member + piece.offsets.size() - 1; ++next)
      starts.push_back(static_cast<uint32_t>(
          total + (*next > piece.first_member ? piece.offsets[*next - piece.first_member] : 0)));
    total = checked_length(total + piece.offsets.back());
  }
  starts.resize(loop.offsets().size(), static_cast<uint32_t>(total));
  return starts;
}

Column news_tables(const Call& call, Loop& loop) {
  const News& news = call.prepared<News>();
  const bool gives_values = call.has('q') && news.nodes.size() == 1 && !news.fields.is_named(0);
  if (!gives_values) require_unkept(call, loop);
  std::vector<Piece> pieces = expand_all(news, loop);
  Vector<uint32_t> starts = list_starts(loop, pieces);
  const size_t size = starts.back();
  std::vector<Column> columns(news.nodes.size());
  const auto join_column = [&](size_t k, size_t /*worker*/) {
    for (Piece& piece : pieces) {
      pieces.size() == 1 ? void(columns[k] = std::move(piece.columns[k]))
                         : columns[k].append(std::move(piece.columns[k]));
      columns[k].reserve(size);
    }
  };
  if (size > loop.outer().workspace().morsel_rows) {
    loop.services().workers.for_each(columns.size(), join_column);
  } else {
    for (size_t k = 0; k < columns.size(); ++k) join_column(k, 0);
  }
  if (gives_values) return lists_of(std::move(starts), std::move(columns[0]));
  const Ref<Schema> schema = pieces.empty() ? make<Schema>(news.fields.names(nullptr)) : pieces[0].schema;
  return as_tables(loop, store_of(schema, std::move(columns), size), std::move(starts));
}

void emit_in_batches(const Column& members, size_t rows, const Flow& flow) {
  for (size_t begin = 0; begin < members.size(); begin += rows)
    flow.emit({members.slice(begin, std::min(rows, members.size() - begin))});
}

void attach_news(const Call& call, Frame& frame, Pipeline& pipeline) {
  const News& news = call.prepared<News>();
  Shape input = pipeline.shape();
  RowOperation operation{.nodes = {news.list}, .output = {news.schema, true}, .passes_fields = false};
  add_inner_nodes(news.nodes, operation, input);
  if (news.writes) input.schema = nullptr;
  operation.apply = [&news](Loop& loop, const Flow& flow) {
    const TakePiece emit = [&](Piece piece) {
      const size_t size = piece.offsets.back();
      emit_in_batches(
          Column::records(store_of(piece.schema, std::move(piece.columns), size, Store::Life::Passing), 0,
                          size),
          loop.services().batch_rows, flow);
    };
    Expander expander(news, loop, emit);
    if (news.writes || loop.outer().workspace().value_by_value) return expander.expand_in_turn();
    expander.expand(0, loop.evaluate(news.list), loop.active().data());
  };
  pipeline.attach(row_step(make<Context>(frame, call), input, std::move(operation)));
}

void attach_conj(const Call& call, Frame& frame, Pipeline& pipeline) {
  const auto apply = [&call](Loop& loop, const Flow& flow) {
    Column lists = loop.evaluate(call.argument(0));
    if (loop.active()) lists = lists.filter(loop.active().data());
    const size_t rows = loop.services().batch_rows;
    if (lists.holds_lists()) return emit_in_batches(packed_lists(lists)->members(), rows, flow);
    Column members;
    for (size_t i = 0; i < lists.size(); ++i) {
      append_members(members, lists.get(i));
      if (members.size() >= rows || i + 1 == lists.size())
        emit_in_batches(std::exchange(members, {}), rows, flow);
    }
  };
  attach_operation(call, frame, pipeline,
                   {.nodes = call.items(0), .passes_fields = call.argument(0) == nullptr, .apply = apply});
}

constexpr OptionHelp kKeepEmpty{'1', "Where X is empty, make one row, with null for its member."};

}  // namespace

void add_expansion(Library& library) {
  library.add(looping({.receiver = "A",
                       .name = "news",
                       .params = "X;x:F,...",
                       .required = 1,
                       .options = {kKeepEmpty,
                                   {'m', "A hint; threads are used unasked."},
                                   {'q', "With one x and no F, give its values in place of a table."}},
                       .doc = "A table with a record for each member of each member's X, whose field F is x. "
                              "A number for X means to(X).",
                       .example = {"=[{id:7,n:2}].news(n;id,~:i)", R"([{"id":7,"i":1},{"id":7,"i":2}])"},
                       .receiving = Receiving::Copies},
                      news_tables));
  library.add(delayed(
      {.receiver = "cs ch",
       .name = "news",
       .params = "X;x:F,...",
       .required = 1,
       .options = {kKeepEmpty},
       .doc = "Turns each row into a record for each member of its X, whose field F is x.",
       .example = {"=[{id:7,n:2}].cursor().news(n;id,~:i).fetch()", R"([{"id":7,"i":1},{"id":7,"i":2}])"}},
      attach_news));
  library.add(delayed({.receiver = "cs ch",
                       .name = "conj",
                       .params = "x",
                       .doc = "Turns each row into its members, or into those of its x.",
                       .example = {"=[1,2].cursor().conj([~,-~]).fetch()", "[1,-1,2,-2]"}},
                      attach_conj));
}

}  // namespace spl
