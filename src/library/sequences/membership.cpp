// Where a value is among the members: pos and contain.
#include "data/order.h"
#include "expr/comparison.h"
#include "kernels/masks.h"
#include "library/sequences/member_index.h"

namespace spl {
namespace {

Value position_value(size_t row) { return Value::narrowest(static_cast<int64_t>(row) + 1); }

Value missing_position(const Call& call, size_t length) {
  return call.has('n') ? position_value(length) : Value();
}

// Where `wanted` first stands as a run, by Knuth, Morris and Pratt.
Value run_position(const Column& members, const Column& wanted) {
  Vector<size_t> fallback(wanted.size(), 0);
  const auto advance = [&](size_t matched, const Value& next) {
    while (matched > 0 && !equal(next, wanted.get(matched))) matched = fallback[matched - 1];
    return equal(next, wanted.get(matched)) ? matched + 1 : 0;
  };
  for (size_t i = 1; i < wanted.size(); ++i) fallback[i] = advance(fallback[i - 1], wanted.get(i));
  for (size_t row = 0, matched = 0; row < members.size(); ++row) {
    matched = advance(matched, members.get(row));
    if (matched == wanted.size()) return position_value(row + 1 - matched);
  }
  return {};
}

Value positions_of_each(const Call& call, Sequence& sequence, const Column& wanted) {
  if (wanted.size() == 0) return {};
  const Column& members = sequence.members();
  if (call.has('c')) return run_position(members, wanted);
  constexpr size_t kFewWanted = 32;
  Vector<uint32_t> rows;
  if (!call.has('i') && wanted.size() > kFewWanted) rows = make<MemberIndex>(members)->rows_of(wanted);
  for (size_t i = rows.size(); i < wanted.size() && (i == 0 || rows.back() != kNoRow); ++i) {
    rows.push_back(call.has('i')
                       ? scan_for(members, i == 0 ? 0 : rows.back() + 1, members.size(), wanted.get(i))
                       : find_member(sequence, wanted.get(i)));
  }
  if (std::ranges::find(rows, kNoRow) != rows.end()) return {};
  for (uint32_t& row : rows) ++row;
  return sequence_of(integers_of(rows));
}

Value position(const Arguments& arguments) {
  Sequence& sequence = arguments[0].as_sequence();
  const Column& members = sequence.members();
  const Value& wanted = arguments[1];
  if (wanted.is(Type::Sequence) && !arguments.has('p')) {
    if (!arguments[2].is_null())
      throw Error("pos takes no starting position for several values",
                  "To find the sequence as one member, write pos@p.");
    return positions_of_each(arguments.call, sequence, wanted.as_sequence().members());
  }
  const bool backwards = arguments.has('z');
  size_t begin = 0;
  size_t end = members.size();
  if (!arguments[2].is_null()) {
    const auto start =
        static_cast<size_t>(std::max<int64_t>(whole_number(arguments[2], "a position"), backwards ? 0 : 1));
    (backwards ? end : begin) = std::min(backwards ? start : start - 1, end);
  }
  if (arguments.has('a')) {
    Column positions;
    for (uint32_t row = 0; (row = scan_for(members, begin, end, wanted, backwards)) != kNoRow;) {
      positions.push_back(position_value(row));
      (backwards ? end : begin) = backwards ? row : row + 1;
    }
    return sequence_of(std::move(positions));
  }
  if (arguments.has('s')) {
    const size_t low = bisect(begin, end, [&](size_t row) { return compare(members.get(row), wanted) < 0; });
    const size_t high = bisect(low, end, [&](size_t row) { return compare(members.get(row), wanted) == 0; });
    return low == high ? Value::narrowest(-static_cast<int64_t>(low) - 1)
                       : position_value(backwards ? high - 1 : low);
  }
  const uint32_t row = end - begin == members.size() ? find_member(sequence, wanted, backwards)
                                                     : scan_for(members, begin, end, wanted, backwards);
  return row != kNoRow ? position_value(row) : missing_position(arguments.call, members.size());
}

// The row of each value in its own list, counted from that list's start, or kNoRow.
Vector<uint32_t> rows_in_lists(const ArgumentColumns& columns, const Column& values, bool last) {
  const Column& lists = columns[0];
  if (lists.is_constant())
    return find_members(columns.call, columns.frame, lists.constant_value().as_sequence(), values, last);
  Vector<uint32_t> rows(lists.size(), kNoRow);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!columns.frame.is_active(i)) continue;
    const uint32_t* list = lists.lists().offsets().data() + lists.id(i);
    const uint32_t row = scan_for(lists.lists().members(), list[0], list[1], values.get(i), last);
    if (row != kNoRow) rows[i] = row - list[0];
  }
  return rows;
}

bool can_search(const Column& lists) { return lists.is_constant() || lists.holds_lists(); }

bool may_hold_sequences(const Column& values) {
  if (!values.is_boxed()) return values.type() == Type::Sequence;
  return std::any_of(values.data<Value>(), values.data<Value>() + values.size(),
                     [](const Value& value) { return value.is(Type::Sequence); });
}

std::optional<Column> positions(const ArgumentColumns& columns) {
  const Column& lists = columns[0];
  if (!can_search(lists) || columns.size() != 2 || columns.has('a') || columns.has('s')) return std::nullopt;
  if (!columns.has('p') && may_hold_sequences(columns[1])) return std::nullopt;
  Vector<uint32_t> rows = rows_in_lists(columns, columns[1], columns.has('z'));
  for (size_t i = 0; columns.has('n') && i < rows.size(); ++i) {
    if (rows[i] != kNoRow) continue;
    rows[i] = static_cast<uint32_t>(lists.is_constant() ? lists.constant_value().as_sequence().size()
                                                        : lists.lists().length(lists.id(i)));
  }
  for (uint32_t& row : rows) row += row != kNoRow ? 1 : 0;
  return integers_of(rows);
}

// As == warns. A code that one file has as text and another as a number would silently match nothing.
void warn_if_never_member(const Call& call, Frame& frame, const Sequence& sequence, Type wanted) {
  if (call.has_warned() || sequence.size() == 0) return;
  const Type held = sequence.members().type();
  const Type other = held == Type::String ? wanted : wanted == Type::String ? held : Type::Null;
  if (other < Type::Int || other > Type::DateTime) return;
  call.warn(frame.workspace(), fmt::format("text never equals {}", describe(other)),
            "Convert one side, with a function such as int, date or string.");
}

Value contains(const Arguments& arguments) {
  return Value(std::ranges::all_of(arguments.values.subspan(1), [&](const Value& wanted) {
    if (find_member(arguments[0].as_sequence(), wanted) != kNoRow) return true;
    warn_if_never_member(arguments.call, arguments.frame, arguments[0].as_sequence(), wanted.type());
    return false;
  }));
}

// Comparing with each of a few members is quicker than an index. Absent if that cannot be done on whole
// columns.
Mask among_few(const Column& lists, const Column& values) {
  constexpr size_t kFewMembers = 8;
  if (!lists.is_constant() || values.is_constant()) return {};
  const Column& members = lists.constant_value().as_sequence().members();
  if (members.size() > kFewMembers) return {};
  Mask found(values.size(), 0);
  for (size_t i = 0; i < members.size(); ++i) {
    const Mask same =
        compare_columns(Operator::Equal, values, Column::constant(members.get(i), values.size()));
    if (!same) return {};
    kernels::mask_or(found.data(), same.data(), values.size(), found.data());
  }
  return found;
}

std::optional<Column> each_contains(const ArgumentColumns& columns) {
  if (!can_search(columns[0])) return std::nullopt;
  const size_t size = columns[0].size();
  Mask found(size, 1);
  for (const Column& values : columns.values.subspan(1)) {
    if (columns[0].is_constant())
      warn_if_never_member(columns.call, columns.frame, columns[0].constant_value().as_sequence(),
                           values.type());
    if (const Mask among = among_few(columns[0], values)) {
      kernels::mask_and(found.data(), among.data(), size, found.data());
      continue;
    }
    const Vector<uint32_t> rows = rows_in_lists(columns, values, false);
    std::transform(rows.begin(), rows.end(), found.data(), found.data(), [](uint32_t row, uint8_t so_far) {
      return static_cast<uint8_t>(so_far & static_cast<uint8_t>(row != kNoRow));
    });
  }
  return Column::of(Type::Bool, std::move(found), size);
}

constexpr OptionHelp kOrderedHint{
    'b', "A hint that the members rise; a sequence that is searched often is indexed unasked."};

}  // namespace

void add_membership(Library& library) {
  library.add(scalar(
      {.receiver = "A",
       .name = "pos",
       .params = "x,k | B",
       .required = 1,
       .options = {{'a', "Give every position of x."},
                   {'z', "Search from the end."},
                   kOrderedHint,
                   {'s', "The members rise: if x is absent, give minus the position where it would go."},
                   {'p', "Take a sequence as one value to find."},
                   {'n', "If x is absent, give the length plus 1."},
                   {'i', "The members of B must occur in their order."},
                   {'c', "B must occur as one run: give where it starts."}},
       .doc = "The first position of x from position k on, or the position of each member of B; null if one "
              "is absent.",
       .example = {R"(=["a","b","c"].pos("c"))", "3"},
       .receiving = Receiving::Inspects},
      position, positions));
  library.add(scalar({.receiver = "A",
                      .name = "contain",
                      .params = "x,...",
                      .required = 1,
                      .options = {kOrderedHint, {'h', "A hint; a hash table is used unasked."}},
                      .doc = "Whether every x is a member.",
                      .example = {"=[2,4,6].contain(6,2)", "true"},
                      .receiving = Receiving::Inspects},
                     contains, each_contains));
}

}  // namespace spl
