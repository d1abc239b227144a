// A Column is a run of values: a batch's field, a sequence's members or an expression's results.
// It is a cheap handle. Copies and slices share buffers, and an edit copies whatever is shared.
//
// In Flat form the values lie in an array whose element depends on the type:
//   Bool uint8_t      Int, Date, Time int32_t      Long, DateTime int64_t      Double double
//   String TextView   Record, Sequence uint32_t ids      Mixed Value
// Handles and decimals are Mixed. The element of a null row is arbitrary, but safe to use.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "data/text_view.h"
#include "data/value.h"

namespace spl {

class Lists;
struct Dictionary;

// Ids and offsets have 32 bits.
inline constexpr size_t kMostRowsInMemory = 0xFFFF'FFF0;

class Column {
 public:
  enum class Form : uint8_t {
    Constant,  // One value for every row. A column of type Null always has this form.
    Flat,
    Coded,  // Text only: uint32_t codes into a Dictionary.
    Range,  // Records or sequences whose ids count up from first_id().
    // Mixed only: decimals that all have places() places, as int64_t. Other code may take it for any Mixed
    // column, if it reads no Value in place.
    Scaled,
  };

  Column() = default;
  // Not inline: with four counts each, they would make up much of the program.
  Column(const Column& other);
  Column(Column&& other) noexcept;
  Column& operator=(const Column& other);
  Column& operator=(Column&& other) noexcept;
  ~Column();

  static Column constant(Value value, size_t size);
  // For the types that are plain numbers. `nulls` is absent when there are none.
  template <class T>
  static Column of(Type type, Array<T> values, size_t size, Mask nulls = {}) {
    return {type, Form::Flat, size, std::move(values).template as<std::byte>(), std::move(nulls), nullptr};
  }
  // `heap` may be null if every view is inline.
  static Column text(Array<TextView> views, size_t size, Mask nulls, Ref<TextHeap> heap);
  static Column coded(Array<uint32_t> codes, size_t size, Mask nulls, Ref<Dictionary> dictionary);
  static Column records(Ref<Store> store, size_t first_id, size_t size);
  static Column records(Ref<Store> store, Array<uint32_t> ids, size_t size, Mask nulls = {});
  static Column lists(Ref<Lists> lists);
  // Requires: a Flat column of longs.
  static Column scaled(Column unscaled, int places);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_constant() const { return form_ == Form::Constant; }
  [[nodiscard]] bool is_flat() const { return form_ == Form::Flat; }
  [[nodiscard]] bool is_scaled() const { return form_ == Form::Scaled; }
  [[nodiscard]] bool is_boxed() const { return type_ == Type::Mixed && is_flat(); }

  [[nodiscard]] Value get(size_t row) const;
  // Requires: Constant.
  [[nodiscard]] const Value& constant_value() const { return constant_; }
  // Requires: Flat or Coded.
  template <class T>
  [[nodiscard]] const T* data() const {
    return reinterpret_cast<const T*>(data_.data());
  }
  template <class T>
  [[nodiscard]] Array<T> array() const {
    return Array<std::byte>(data_).as<T>();
  }
  // Requires: Scaled. A value is its unscaled long divided by ten to the power of places().
  [[nodiscard]] Column unscaled() const { return {Type::Long, Form::Flat, size_, data_, nulls_, nullptr}; }
  [[nodiscard]] int places() const { return places_; }
  // Set where a column is null; absent if it has none, and for Constant and boxed columns.
  [[nodiscard]] const Mask& nulls() const { return nulls_; }
  // The same for a column of any kind.
  [[nodiscard]] Mask find_nulls() const;
  // Set where the value is neither null nor false. Never absent.
  [[nodiscard]] Mask find_true() const;

  // What the elements refer to. Each requires its type or form, and not Constant.
  [[nodiscard]] Dictionary& dictionary() const;
  [[nodiscard]] Ref<TextHeap> heap() const { return Ref<TextHeap>(static_cast<TextHeap*>(owner_.get())); }
  [[nodiscard]] Store& store() const;
  [[nodiscard]] Lists& lists() const;
  [[nodiscard]] size_t first_id() const { return first_id_; }
  [[nodiscard]] uint32_t id(size_t row) const {
    return form_ == Form::Range ? static_cast<uint32_t>(first_id_ + row) : data<uint32_t>()[row];
  }
  // Whether the rows are records of one store, or unedited lists, that vector code can work on.
  [[nodiscard]] bool holds_records() const { return type_ == Type::Record && !is_constant(); }
  [[nodiscard]] bool holds_lists() const;

  [[nodiscard]] Column slice(size_t begin, size_t size) const;
  // The rows with these numbers. The result is null where `missing` is set, but those numbers must be
  // valid too, unless this column is empty.
  [[nodiscard]] Column gather(const uint32_t* rows, size_t count, const Mask& missing = {}) const;
  // The rows that are set in `keep`.
  [[nodiscard]] Column filter(const uint8_t* keep) const;
  // The same values, null also where `missing` is set.
  [[nodiscard]] Column with_nulls(const Mask& missing) const;
  // The same values in Flat form. A column of nulls becomes Mixed.
  [[nodiscard]] Column flattened() const;
  [[nodiscard]] Column boxed() const;
  // Requires: a column of ints, or of ints or longs for a Double result. Keeps Constant form.
  [[nodiscard]] Column widened(Type wider) const;

  // Edits keep the column typed while they can: ints and longs together are longs, and any other two
  // types make it Mixed. Growing takes amortised constant time.
  void push_back(const Value& value);
  void set(size_t row, const Value& value);
  void append(Column rows);
  // set(rows[i], values.get(i)) for every i.
  void scatter(const uint32_t* rows, Column values);
  // Makes room for `size` rows of the present type.
  void reserve(size_t size);

  // Roughly the memory that its rows take, not counting the records that they refer to.
  [[nodiscard]] size_t bytes() const;
  void list_references(const Counted::Visitor& visit) const;

 private:
  Column(Type type, Form form, size_t size, Array<std::byte> data, Mask nulls, Ref<Counted> owner)
      : type_(type),
        form_(form),
        size_(size),
        data_(std::move(data)),
        nulls_(std::move(nulls)),
        owner_(std::move(owner)) {}

  static Column unfilled(Type type, size_t size, Ref<Counted> owner);
  // Makes this column Flat, able to hold values of `type` that refer to `owner`, and its own to write.
  void prepare(Type type, Counted* owner, size_t size);
  void prepare_for(const Value& value, size_t size);
  Column prepare_for(Column rows, size_t size);
  void make_writable(size_t size);
  void mark_null(size_t row);
  void store_value(size_t row, const Value& value);
  bool append_scaled(const Column& rows);
  bool extend_without_copying(Column& rows);
  TextHeap& own_heap();
  template <class T>
  T* writable() {
    return reinterpret_cast<T*>(data_.data());
  }

  Type type_ = Type::Null;
  Form form_ = Form::Constant;
  uint8_t places_ = 0;
  uint32_t first_id_ = 0;
  size_t size_ = 0;
  Array<std::byte> data_;
  Mask nulls_;
  Ref<Counted> owner_;  // The TextHeap, Dictionary, Store or Lists.
  Value constant_;
};

// Whether two columns are the same rows of the same buffers. While a copy of a column is kept, any edit of
// the column makes this false.
bool is_same_memory(const Column& a, const Column& b);

// Distinct texts: Flat, with no nulls, and not empty. Immutable.
struct Dictionary final : Counted {
  explicit Dictionary(Column distinct) : values(std::move(distinct)) {}
  const Column values;
};

// The bytes of one element in Flat form.
constexpr size_t element_size(Type type) {
  switch (type) {
    case Type::Bool: return 1;
    case Type::Int:
    case Type::Date:
    case Type::Time:
    case Type::Record:
    case Type::Sequence: return 4;
    case Type::Long:
    case Type::Double:
    case Type::DateTime: return 8;
    default: return 16;
  }
}

// Whether Flat elements of this type are integers that order as the values do.
constexpr bool is_integer_backed(Type type) {
  return type == Type::Bool || is_integer(type) || (type >= Type::Date && type <= Type::DateTime);
}

// Calls `fn.operator()<T>()` with the element of a type that is_integer_backed(), or of ids.
template <class Fn>
decltype(auto) with_integer_element(Type type, Fn&& fn) {
  if (element_size(type) == 4) return fn.template operator()<int32_t>();
  if (element_size(type) == 8) return fn.template operator()<int64_t>();
  return fn.template operator()<uint8_t>();
}

// The same for any type, for loops that move elements and never look inside: a double moves as an int64_t.
template <class Fn>
decltype(auto) with_element(Type type, Fn&& fn) {
  if (type == Type::String) return fn.template operator()<TextView>();
  if (type == Type::Mixed) return fn.template operator()<Value>();
  return with_integer_element(type, fn);
}

}  // namespace spl
