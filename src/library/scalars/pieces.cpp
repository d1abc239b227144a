#include "library/scalars/pieces.h"

namespace spl {

Column Pieces::column() const {
  if (size() == 0) return {};
  if (size() > kMostRowsInMemory) fail("a sequence may have {} members at most", kMostRowsInMemory);
  Array<TextView> views(size());
  std::ranges::copy(views_, views.data());
  Mask nulls = nulls_.empty() ? Mask() : Mask(size(), 0);
  for (const size_t row : nulls_) nulls[row] = 1;
  return Column::text(std::move(views), size(), std::move(nulls), heap_);
}

Value cut(const Arguments& in, const Cutter& cutter) {
  Pieces pieces;
  return !in[0].is_null() && cutter(PaddedText(in[0]), pieces) ? sequence_of(pieces.column()) : Value();
}

std::optional<Column> cut(const ArgumentColumns& in, const Cutter& cutter) {
  elements::Inputs inputs;
  if (!inputs.gather(in, {Type::String})) return std::nullopt;
  const Mask skipped = inputs.skipped();
  Pieces pieces;
  pieces.borrow_from(inputs.columns[0].heap().get());
  pieces.reserve(4 * inputs.size);
  Vector<uint32_t> offsets(inputs.size + 1, 0);
  for (size_t i = 0; i < inputs.size; ++i) {
    if (skipped[i] == 0 && !cutter(inputs.columns[0].data<TextView>()[i].view(), pieces)) skipped[i] = 1;
    offsets[i + 1] = static_cast<uint32_t>(pieces.size());
  }
  return Column::lists(make<Lists>(std::move(offsets), pieces.column()))
      .with_nulls(elements::if_any(skipped, inputs.active, inputs.size));
}

}  // namespace spl
