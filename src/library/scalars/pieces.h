// For typed functions that cut a text into a sequence of texts. A batch gives lists, with no object for a
// row.
#pragma once

#include "data/padded_view.h"
#include "library/scalars/typed.h"

namespace spl {

class Pieces {
 public:
  void add(Text piece) { views_.emplace_back() = heap_->add(piece); }
  // The same for a part of padded text.
  [[gnu::always_inline]] void add_padded(Text piece) {
    if (!is_lent_) return add(piece);
    put_padded_view(piece.data(), static_cast<uint32_t>(piece.size()), views_.emplace_back());
  }
  // Says that all padded text lies in this heap, so that it need not be copied.
  void borrow_from(TextHeap* heap) {
    heap_->keep(heap);
    is_lent_ = true;
  }
  void reserve(size_t size) { views_.reserve(size); }
  void add_null() {
    nulls_.push_back(views_.size());
    views_.emplace_back();
  }
  [[nodiscard]] size_t size() const { return views_.size(); }
  [[nodiscard]] Column column() const;

 private:
  Vector<TextView> views_;
  Vector<size_t> nulls_;
  Ref<TextHeap> heap_ = make<TextHeap>();
  bool is_lent_ = false;
};

// Adds the pieces of padded text, and returns false to make the result null.
using Cutter = std::function<bool(Text, Pieces&)>;

// Cuts the first argument.
Value cut(const Arguments& in, const Cutter& cutter);
std::optional<Column> cut(const ArgumentColumns& in, const Cutter& cutter);

}  // namespace spl
