// Adding to the states of more groups than the cache holds.
#pragma once

#include "expr/aggregate.h"

namespace spl {

// As rows.each(visit), for work on `states[group]`.
template <class State, class Visit>
void each_with_state(const GroupedRows& rows, const Vector<State>& states, Visit visit) {
  constexpr size_t kCachedBytes = size_t{512} << 10;
  constexpr size_t kAhead = 32;
  if (rows.form != GroupedRows::Form::Scattered || states.size() * sizeof(State) <= kCachedBytes)
    return rows.each(visit);
  rows.each([=, first = states.data(), groups = rows.ids(), last_row = rows.size - 1,
             last = states.size() - 1](size_t row, uint32_t group) {
    __builtin_prefetch(first + std::min<size_t>(groups[std::min(row + kAhead, last_row)], last));
    visit(row, group);
  });
}

}  // namespace spl
