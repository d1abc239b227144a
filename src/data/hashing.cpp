#include "data/hashing.h"

#include "base/stack.h"
#include "data/blob.h"
#include "data/order.h"
#include "data/sequence.h"
#include "data/text_loops.h"
#include "kernels/dispatch.h"
#include "kernels/masks.h"

namespace spl {
namespace {

constexpr uint64_t kNullCode = 0x9AE1'6A3B'2F90'404F;

// One to one in `code`.
constexpr uint64_t mix(uint64_t hash, uint64_t code) {
  uint64_t x = (hash ^ code) * 0x9E37'79B9'7F4A'7C15;
  x ^= x >> 32;
  return x * 0xD6E8'FEB8'6659'FD93;
}

// A code is what a value adds to a hash. Equal values have equal codes.
uint64_t code_of(double number) {
  const int64_t whole = number >= -0x1p63 && number < 0x1p63 ? static_cast<int64_t>(number) : 0;
  return static_cast<uint64_t>(static_cast<double>(whole) == number ? whole : ordered_bits(number));
}

// Sixteen bytes at a time, with one wide multiplication for each. Requires: at least eight.
[[gnu::always_inline]] inline uint64_t code_of_long(std::string_view text) {
  const auto fold = [](uint64_t code, uint64_t a, uint64_t b) {
    const auto product = static_cast<unsigned __int128>(a ^ kNullCode) * (b ^ code);
    // The sum keeps a factor of zero from erasing the rest.
    return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64)) + std::rotl(code, 23) + b;
  };
  uint64_t code = text.size() * 0x9E37'79B9'7F4A'7C15;
  const char* bytes = text.data();
  for (size_t at = 0; at + 16 < text.size(); at += 16)
    code = fold(code, word_at(bytes + at), word_at(bytes + at + 8));
  return fold(code, word_at(bytes + std::max<size_t>(text.size(), 16) - 16),
              word_at(bytes + text.size() - 8));
}

[[gnu::always_inline]] inline uint64_t code_of(const TextView& text) {
  return text.is_inline() ? mix(mix(0, text.word(0)), text.word(1)) : code_of_long(text.view());
}

uint64_t code_of(Record record) { return mix(0, reinterpret_cast<uintptr_t>(record.store)) + record.row; }

uint64_t code_of(const Value& value) {
  switch (value.type()) {
    case Type::Null: return kNullCode;
    case Type::Double: return code_of(value.as_double());
    case Type::Decimal: {
      const std::optional<int64_t> whole = value.as_decimal().to_long();
      return whole && equal(value, Value(*whole)) ? static_cast<uint64_t>(*whole)
                                                  : code_of(value.to_double());
    }
    case Type::Date: return static_cast<uint64_t>(value.to_datetime().millis);
    case Type::String: return code_of(TextView::of(value.as_text()));
    case Type::Record: return code_of(value.as_record());
    case Type::Object:
      if (const Blob* blob = value.as_object<Blob>()) return std::hash<std::string_view>()(blob->bytes());
      return reinterpret_cast<uintptr_t>(value.counted());
    case Type::Sequence: {
      require_stack("sequences are");
      uint64_t hash = 1;
      for (size_t i = 0; i < value.as_sequence().size(); ++i)
        hash = mix(hash, code_of(value.as_sequence().get(i)));
      return hash;
    }
    default: return static_cast<uint64_t>(value.as_integer());
  }
}

Array<uint64_t> codes_of(const Column& column) {
  const size_t size = column.size();
  if (column.is_constant()) return {size, code_of(column.constant_value())};
  const Array<uint64_t> result(size);
  uint64_t* codes = result.data();
  const Type type = column.type();
  if (is_integer_backed(type)) {
    const int64_t unit = type == Type::Date ? kMillisPerDay : 1;
    with_integer_element(type, [&]<class T>() {
      kernels::vectorized([=, values = column.data<T>()] {
        for (size_t i = 0; i < size; ++i) codes[i] = static_cast<uint64_t>(values[i] * unit);
      });
    });
  } else if (type == Type::Double) {
    for (size_t i = 0; i < size; ++i) codes[i] = code_of(column.data<double>()[i]);
  } else if (type == Type::Record) {
    for (size_t i = 0; i < size; ++i) codes[i] = code_of(Record{&column.store(), column.id(i)});
  } else if (type != Type::String) {
    for (size_t i = 0; i < size; ++i) codes[i] = code_of(column.get(i));
  } else if (column.is_flat()) {
    const auto* texts = column.data<TextView>();
    visit_prefetching(texts, size, [&](size_t i) { codes[i] = code_of(texts[i]); });
  } else if (column.dictionary().values.size() < size) {
    const Array<uint64_t> entries = codes_of(column.dictionary().values);
    for (size_t i = 0; i < size; ++i) codes[i] = entries[column.data<uint32_t>()[i]];
  } else {
    return codes_of(column.flattened());
  }
  for (size_t i = 0; column.nulls() && i < size; ++i)
    codes[i] = column.nulls()[i] != 0 ? kNullCode : codes[i];
  return result;
}

// In the steps of code_of_long(), so that the end of the loop is the only branch on the bytes.
[[gnu::always_inline]] inline bool is_same_text(const TextView& a, const TextView& b) {
  if (a.word(0) != b.word(0)) return false;
  if (a.is_inline()) return a.word(1) == b.word(1);
  const auto differing = [x = a.view().data(), y = b.view().data()](size_t at) {
    return word_at(x + at) ^ word_at(y + at);
  };
  uint64_t any = differing(std::max<size_t>(a.size, 16) - 16) | differing(a.size - 8);
  for (size_t at = 0; at + 16 < a.size; at += 16) any |= differing(at) | differing(at + 8);
  return any == 0;
}

// Whether equal elements mean equal values, and the reverse.
bool compare_as_elements(const Column& a, const Column& b) {
  if (a.type() != b.type() || a.form() != b.form()) return false;
  if (a.form() == Column::Form::Coded) return &a.dictionary() == &b.dictionary();
  if (!a.is_flat()) return false;
  return is_integer_backed(a.type()) || a.type() == Type::String || a.type() == Type::Double ||
         (a.type() == Type::Record && &a.store() == &b.store());
}

void keep_equal_elements(const Column& a, const Column& b, uint8_t* same) {
  const size_t size = a.size();
  if (a.type() == Type::String && a.is_flat()) {
    const auto* x = a.data<TextView>();
    const auto* y = b.data<TextView>();
    visit_prefetching(y, size, [=](size_t i) { same[i] &= static_cast<uint8_t>(is_same_text(x[i], y[i])); });
  } else if (a.type() == Type::Double) {
    kernels::vectorized([=, x = a.data<double>(), y = b.data<double>()] {
      for (size_t i = 0; i < size; ++i)
        same[i] &= static_cast<uint8_t>(ordered_bits(x[i]) == ordered_bits(y[i]));
    });
  } else {
    with_integer_element(a.is_flat() ? a.type() : Type::Int, [&]<class T>() {
      kernels::vectorized([=, x = a.data<T>(), y = b.data<T>()] {
        for (size_t i = 0; i < size; ++i) same[i] &= static_cast<uint8_t>(x[i] == y[i]);
      });
    });
  }
}

}  // namespace

void mix_hashes(const Column& column, uint64_t* hashes) {
  const Array<uint64_t> codes = codes_of(column);
  kernels::vectorized([=, size = column.size(), codes = codes.data()] {
    for (size_t i = 0; i < size; ++i) hashes[i] = mix(hashes[i], codes[i]);
  });
}

void keep_equal_rows(const Column& a, const Column& b, uint8_t* same) {
  if (a.is_scaled() && b.is_scaled() && a.places() == b.places())
    return keep_equal_rows(a.unscaled(), b.unscaled(), same);
  const size_t size = a.size();
  if (!compare_as_elements(a, b)) {
    if (!a.is_flat() || !b.is_flat()) return keep_equal_rows(a.flattened(), b.flattened(), same);
    if (a.type() != b.type() && is_integer(a.type()) && is_integer(b.type())) {
      return keep_equal_rows(a.widened(Type::Long), b.widened(Type::Long), same);
    }
    for (size_t i = 0; i < size; ++i) same[i] = same[i] != 0 && equal(a.get(i), b.get(i)) ? 1 : 0;
    return;
  }
  if (!a.nulls() && !b.nulls()) return keep_equal_elements(a, b, same);
  const Mask elements(size, 1);
  keep_equal_elements(a, b, elements.data());
  const Mask none = a.nulls() && b.nulls() ? Mask() : Mask(size, 0);
  kernels::vectorized([=, x = (a.nulls() ? a.nulls() : none).data(),
                       y = (b.nulls() ? b.nulls() : none).data(), equal = elements.data()] {
    for (size_t i = 0; i < size; ++i) same[i] &= static_cast<uint8_t>((x[i] == y[i]) & (x[i] | equal[i]));
  });
}

Mask run_starts(std::span<const Column> keys, size_t size) {
  const Mask starts(size, 1);
  if (size <= 1) return starts;
  for (const Column& key : keys) {
    if (!key.is_constant())
      keep_equal_rows(key.slice(1, size - 1), key.slice(0, size - 1), starts.data() + 1);
  }
  kernels::mask_not(starts.data() + 1, size - 1, starts.data() + 1);
  return starts;
}

}  // namespace spl
