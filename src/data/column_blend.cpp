#include "data/column_blend.h"

#include <algorithm>
#include <optional>

#include "kernels/dispatch.h"
#include "kernels/masks.h"
#include "kernels/runs.h"

namespace spl {
namespace {

template <class T>
Array<T> blended(const uint8_t* take_first, const T* first, const T* second, size_t size) {
  Array<T> result(size);
  kernels::vectorized([=, out = result.data()] {
    for (size_t i = 0; i < size; ++i) {
      const T a = first[i];
      const T b = second[i];
      out[i] = take_first[i] != 0 ? a : b;
    }
  });
  return result;
}

Mask blended_nulls(const uint8_t* take_first, const Column& first, const Column& second) {
  if (!first.nulls() && !second.nulls()) return {};
  const Mask none(first.size(), 0);
  return blended(take_first, (first.nulls() ? first.nulls() : none).data(),
                 (second.nulls() ? second.nulls() : none).data(), first.size());
}

// if(c,x,0) with a column of doubles is common enough to be worth a loop of its own.
Column boxed_blend(const uint8_t* take_first, const Column& first, const Column& second) {
  Column result = Column::constant({}, first.size()).flattened();
  Value* out = result.array<Value>().data();
  for (const Column* side : {&first, &second}) {
    const Vector<uint32_t> rows =
        rows_set(side == &first ? take_first : negation(take_first, first.size()).data(), first.size());
    if (side->is_constant()) {
      for (const uint32_t row : rows) out[row] = side->constant_value();
    } else if (side->type() == Type::Double && !side->nulls()) {
      for (const uint32_t row : rows) out[row] = Value(side->data<double>()[row]);
    } else {
      for (const uint32_t row : rows) out[row] = side->get(row);
    }
  }
  return result;
}

// Constant texts, as in if(a:"x",b:"y";"z"), stay codes. Absent unless `second` has a few and `first` is one.
std::optional<Column> coded_blend(const uint8_t* take_first, const Column& first, const Column& second) {
  constexpr size_t kFewTexts = 64;
  constexpr size_t kLeastRows = 256;
  const size_t size = first.size();
  const bool is_coded = second.form() == Column::Form::Coded;
  if (size < kLeastRows || !first.is_constant() ||
      !(is_coded ? second.dictionary().values.size() <= kFewTexts : second.is_constant())) {
    return std::nullopt;
  }
  Column texts = is_coded ? second.dictionary().values : second.slice(0, 1).flattened();
  uint32_t code = 0;
  while (code < texts.size() && texts.data<TextView>()[code].view() != first.constant_value().as_text())
    ++code;
  if (code == texts.size()) texts.push_back(first.constant_value());
  const Array<uint32_t> others = is_coded ? second.array<uint32_t>() : Array<uint32_t>(size, 0);
  return Column::coded(blended(take_first, Array<uint32_t>(size, code).data(), others.data(), size), size,
                       blended_nulls(take_first, first, second), make<Dictionary>(std::move(texts)));
}

template <class T>
Column counting_as(Type type, int64_t first, size_t size) {
  Array<T> values(size);
  kernels::vectorized([=, out = values.data()] {
    for (size_t i = 0; i < size; ++i) out[i] = static_cast<T>(first) + static_cast<T>(i);
  });
  return Column::of(type, std::move(values), size);
}

}  // namespace

Column spread(Column values, const uint8_t* rows, size_t size) {
  if (values.size() == size) return values;
  const Array<uint32_t> sources(size);
  const auto last = static_cast<uint32_t>(values.size() - 1);
  for (uint32_t i = 0, next = 0; i < size; next += rows[i++]) sources[i] = std::min(next, last);
  return values.gather(sources.data(), size);
}

Column choose(const uint8_t* take_first, const Column& first, const Column& second) {
  const size_t size = first.size();
  if (first.type() == Type::Null || second.type() == Type::Null) {
    const Mask missing(size);
    std::copy_n(take_first, size, missing.data());
    if (first.type() == Type::Null) return second.with_nulls(missing);
    kernels::mask_not(take_first, size, missing.data());
    return first.with_nulls(missing);
  }
  const Type type = first.type() != second.type() && is_integer(first.type()) && is_integer(second.type())
                        ? Type::Long
                        : first.type();
  if ((is_integer_backed(type) || type == Type::Double) &&
      (second.type() == type || (type == Type::Long && second.type() == Type::Int))) {
    const Column a = first.widened(type).flattened();
    const Column b = second.widened(type).flattened();
    return with_integer_element(type, [&]<class T>() {
      return Column::of(type, blended(take_first, a.data<T>(), b.data<T>(), size), size,
                        blended_nulls(take_first, a, b));
    });
  }
  if (first.type() != second.type() && first.type() <= Type::String && second.type() <= Type::String) {
    return boxed_blend(take_first, first, second);
  }
  if (type == Type::String && second.type() == type) {
    if (std::optional<Column> coded = coded_blend(take_first, first, second)) return std::move(*coded);
  }
  // A constant takes one place among the candidates.
  Column candidates = first.is_constant() ? first.slice(0, 1) : first;
  const auto second_start = static_cast<uint32_t>(candidates.size());
  candidates.append(second.is_constant() ? second.slice(0, 1) : second);
  const Array<uint32_t> rows(size);
  const uint32_t first_step = first.is_constant() ? 0 : 1;
  const uint32_t second_step = second.is_constant() ? 0 : 1;
  for (uint32_t i = 0; i < size; ++i) {
    rows[i] = take_first[i] != 0 ? i * first_step : second_start + i * second_step;
  }
  return candidates.gather(rows.data(), size);
}

Column interleaved(std::span<const Column> columns) {
  const size_t size = columns[0].size();
  Column all;
  for (const Column& column : columns) all.append(column);
  const Array<uint32_t> rows(all.size());
  for (size_t k = 0; k < columns.size(); ++k) {
    for (size_t i = 0; i < size; ++i) rows[i * columns.size() + k] = static_cast<uint32_t>(k * size + i);
  }
  return all.gather(rows.data(), all.size());
}

Mask both(Mask wanted, const uint8_t* active, size_t size) {
  if (active == nullptr) return wanted;
  Mask result = wanted.writable(size) ? wanted : Mask(size);
  kernels::mask_and(wanted.data(), active, size, result.data());
  return result;
}

Mask negation(const uint8_t* mask, size_t size) {
  Mask result(size);
  kernels::mask_not(mask, size, result.data());
  return result;
}

Column counting(int64_t first, size_t size) {
  const bool fits = first >= INT32_MIN && first <= INT32_MAX - static_cast<int64_t>(size);
  return fits ? counting_as<int32_t>(Type::Int, first, size) : counting_as<int64_t>(Type::Long, first, size);
}

Array<uint32_t> run_numbers(std::span<const uint32_t> offsets, uint32_t first) {
  Array<uint32_t> numbers(offsets.back());
  kernels::fill_runs(offsets, [first](uint32_t run) { return first + run; }, numbers.data());
  return numbers;
}

Vector<uint32_t> rows_set(const uint8_t* mask, size_t size) {
  constexpr size_t kOverrun = 16;
  Vector<uint32_t> rows(kernels::count_set(mask, size) + kOverrun);
  rows.resize(kernels::rows_of(mask, size, rows.data()));
  return rows;
}

}  // namespace spl
