// Comparing rows, and finding whether they are in order. The sort itself is in sort_rows.cpp.
#include "data/sort_order.h"

#include <algorithm>
#include <numeric>

#include "base/workers.h"
#include "data/order.h"
#include "data/text_loops.h"
#include "kernels/dispatch.h"

namespace spl {
namespace {

template <class T>
int three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

int compare_values(const Column& left, size_t a, const Column& right, size_t b) {
  if (left.is_scaled() && right.is_scaled() && left.places() == right.places())
    return three_way(left.data<int64_t>()[a], right.data<int64_t>()[b]);
  if (left.type() != right.type() || !left.is_flat() || !right.is_flat())
    return compare(left.get(a), right.get(b));
  if (left.type() == Type::String) {
    return three_way(left.data<TextView>()[a].view().compare(right.data<TextView>()[b].view()), 0);
  }
  if (!is_integer_backed(left.type())) return compare(left.get(a), right.get(b));
  return with_integer_element(left.type(),
                              [&]<class T>() { return three_way(left.data<T>()[a], right.data<T>()[b]); });
}

bool is_null(const Column& column, size_t row) {
  if (column.is_boxed()) return column.data<Value>()[row].is_null();
  return column.type() == Type::Null || (column.nulls() && column.nulls()[row] != 0);
}

// Clears `unsure` for each row that its leading key alone puts after the row before.
void clear_rising(const SortKey& key, size_t begin, size_t count, uint8_t* unsure, uint8_t* falling) {
  if (key.values.type() == Type::String) {
    const TextView* texts = key.values.data<TextView>() + begin;
    const auto settle = [&](size_t i) {
      if (unsure[i] == 0) return;
      const int order = compare_padded((texts + i - 1)->view(), texts[i].view());
      falling[i] |= static_cast<uint8_t>(key.descending ? order < 0 : order > 0);
      unsure[i] = static_cast<uint8_t>(order == 0);
    };
    if (std::memchr(unsure, 1, count) != nullptr) visit_prefetching(texts, count, settle);
    return;
  }
  with_integer_element(key.values.type(), [&]<class T>() {
    const T* before = key.values.data<T>() + begin - (key.descending ? 0 : 1);
    const T* after = key.values.data<T>() + begin - (key.descending ? 1 : 0);
    kernels::vectorized([=] {
      for (size_t i = 0; i < count; ++i) {
        falling[i] |= static_cast<uint8_t>(unsure[i] & static_cast<uint8_t>(after[i] < before[i]));
        unsure[i] &= static_cast<uint8_t>(after[i] == before[i]);
      }
    });
  });
}

// Whether comparing its values cannot fail.
bool is_typed(const SortKey& key) { return key.values.type() <= Type::String; }

bool is_in_order(std::span<const SortKey> keys, Workers* workers) {
  constexpr size_t kTaskRows = 32'768;
  const size_t size = keys[0].values.size();
  if (workers == nullptr || size < 2 * kTaskRows || !std::ranges::all_of(keys, is_typed))
    return first_out_of_order(keys) == size;
  std::atomic<bool> is_broken = false;
  const auto check = [&](size_t task) {
    const size_t count = std::min(kTaskRows + 1, size - task * kTaskRows);
    std::vector<SortKey> part(keys.begin(), keys.end());
    for (SortKey& key : part) key.values = key.values.slice(task * kTaskRows, count);
    if (first_out_of_order(part) < count) is_broken = true;
  };
  // Rows in no order show it at once, and wake no thread.
  check(0);
  if (is_broken) return false;
  workers->for_each((size - 1) / kTaskRows, [&](size_t task, size_t /*worker*/) {
    if (!is_broken) check(task + 1);
  });
  return !is_broken;
}

}  // namespace

int compare_rows(std::span<const SortKey> left, size_t a, std::span<const SortKey> right, size_t b) {
  for (size_t k = 0; k < left.size(); ++k) {
    const int nulls =
        static_cast<int>(is_null(left[k].values, a)) - static_cast<int>(is_null(right[k].values, b));
    if (nulls != 0) return left[k].puts_nulls_last() ? nulls : -nulls;
    if (is_null(left[k].values, a)) continue;
    const int order = compare_values(left[k].values, a, right[k].values, b);
    if (order != 0) return left[k].descending ? -order : order;
  }
  return 0;
}

size_t first_out_of_order(std::span<const SortKey> keys) {
  constexpr size_t kPiece = 1024;
  constexpr size_t kFewRows = 8;
  const size_t size = keys[0].values.size();
  if (size <= kFewRows) {
    size_t row = 1;
    while (row < size && compare_rows(keys, row - 1, keys, row) <= 0) ++row;
    return std::min(row, size);
  }
  size_t plain = 0;
  while (plain < keys.size() && keys[plain].values.is_flat() && !keys[plain].values.nulls() &&
         (is_integer_backed(keys[plain].values.type()) || keys[plain].values.type() == Type::String)) {
    ++plain;
  }
  const std::span<const SortKey> rest = keys.subspan(plain);
  for (size_t begin = 1; begin < size; begin += kPiece) {
    const size_t count = std::min(kPiece, size - begin);
    const Mask unsure(count, 1);
    const Mask falling(count, 0);
    for (const SortKey& key : keys.first(plain))
      clear_rising(key, begin, count, unsure.data(), falling.data());
    if (rest.empty() && std::memchr(falling.data(), 1, count) == nullptr) continue;
    for (size_t i = 0; i < count; ++i) {
      if (falling[i] != 0 || (unsure[i] != 0 && compare_rows(rest, begin + i - 1, rest, begin + i) > 0))
        return begin + i;
    }
  }
  return size;
}

Array<uint32_t> sort_order(std::span<const SortKey> keys, const CancelToken& cancel, Workers* workers) {
  if (keys.empty()) return {};
  const size_t size = keys[0].values.size();
  if (is_in_order(keys, workers)) return {};
  // The sort is stable, so last keys that are in order already need none. Groups come sorted by their keys.
  constexpr size_t kManyRows = 4096;
  for (size_t k = 1; size >= kManyRows && k < keys.size(); ++k) {
    if (std::ranges::all_of(keys.subspan(k), is_typed) && is_in_order(keys.subspan(k), workers))
      keys = keys.first(k);
  }
  const Array<uint32_t> rows(size);
  std::iota(rows.data(), rows.data() + size, 0);
  sort_rows(keys, {rows.data(), size}, cancel, workers);
  return rows;
}

std::vector<SortKey> ascending(std::span<const Column> columns) {
  std::vector<SortKey> keys;
  keys.reserve(columns.size());
  for (const Column& column : columns) keys.push_back({column});
  return keys;
}

}  // namespace spl
