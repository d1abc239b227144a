#include "exec/grouping/key_codes.h"

#include "data/column_blend.h"

namespace spl {

Column KeyCodes::number(const Column& values, const uint8_t* active) {
  const size_t size = values.size();
  const Mask nulls = values.find_nulls();
  const Mask present = nulls ? both(negation(nulls.data(), size), active, size) : Mask();
  const Array<uint32_t> codes(size);
  values_.insert({&values, 1}, present ? present.data() : active, codes.data());
  std::replace(codes.data(), codes.data() + size, KeyIndex::kMissing, 0U);
  return Column::of(Type::Int, codes, size, nulls);
}

Column KeyCodes::encode(const Column& values, const uint8_t* active) {
  if (values.form() != Column::Form::Coded) return number(values, active);
  if (&values.dictionary() != dictionary_.get()) {
    dictionary_ = Ref(&values.dictionary());
    rows_ = 0;
    entries_ = {};
  }
  rows_ += values.size();
  if (entries_.size() == 0 && 2 * rows_ >= dictionary_->values.size())
    entries_ = number(dictionary_->values, nullptr);
  if (entries_.size() == 0) return number(values, active);
  return entries_.gather(values.data<uint32_t>(), values.size(), values.nulls());
}

Column KeyCodes::decode(const Column& codes) const {
  const Column& values = values_.keys()[0];
  if (codes.size() == 0) return {};
  if (values.type() != Type::String)
    return values.gather(codes.data<uint32_t>(), codes.size(), codes.nulls());
  return Column::coded(codes.array<uint32_t>(), codes.size(), codes.nulls(), make<Dictionary>(values));
}

}  // namespace spl
