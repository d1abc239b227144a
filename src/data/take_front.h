#pragma once

#include <algorithm>

#include "data/column.h"

namespace spl {

// Up to `most` rows from the start of `rest`, which keeps the others.
inline Column take_front(Column& rest, size_t most) {
  const size_t count = std::min(rest.size(), most);
  Column front = rest.slice(0, count);
  rest = rest.slice(count, rest.size() - count);
  return front;
}

}  // namespace spl
