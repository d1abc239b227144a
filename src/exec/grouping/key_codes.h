// Numbers for the values of one key. Each chunk of a file has its own dictionary, but these numbers last, so
// keys of several parts are hashed and compared as integers.
#pragma once

#include "data/key_index.h"

namespace spl {

class KeyCodes {
 public:
  // A column of ints. Those of rows that are not set in `active` (null means all are) are arbitrary.
  [[nodiscard]] Column encode(const Column& values, const uint8_t* active);
  [[nodiscard]] Column decode(const Column& codes) const;
  [[nodiscard]] size_t bytes() const { return values_.bytes(); }

 private:
  [[nodiscard]] Column number(const Column& values, const uint8_t* active);

  KeyIndex values_{1};
  // The last dictionary, how many rows have come with it, and the number of each entry once that pays.
  Ref<Dictionary> dictionary_;
  size_t rows_ = 0;
  Column entries_;
};

}  // namespace spl
