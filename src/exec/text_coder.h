// Gathers pieces of text, each with a dictionary of its own, into one coded column.
#pragma once

#include "data/key_index.h"

namespace spl {

class TextCoder {
 public:
  // Whether the stream that starts with this piece seems to have few enough texts.
  static bool suits(const Column& first);
  // The same text with a dictionary, if it has very few distinct values. That leaves add() little to do.
  static Column with_codes(Column piece);

  // False, with nothing added, if the piece is not text or codes no longer save memory.
  bool add(const Column& piece);
  void reserve(size_t rows) { codes_.reserve(rows); }
  // Requires: a piece has been added.
  [[nodiscard]] Column finish();

 private:
  KeyIndex texts_{1};
  Column codes_;
  // The last dictionary, and the code of each of its entries.
  Ref<Dictionary> dictionary_;
  Column recoded_;
};

}  // namespace spl
