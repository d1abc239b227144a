// What the page and the server say to each other, as a plain tree. Only json.cpp compiles the parser.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace spl::studio {

class Json {
 public:
  struct Member;

  Json();
  Json(bool value);
  Json(double value);
  Json(std::integral auto value) : Json(static_cast<double>(value)) {}
  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  Json(std::vector<Json> items);
  Json(const std::vector<std::string>& texts);
  // Not inline, to keep the code that builds answers small.
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(std::initializer_list<Member> members = {});
  static Json list(std::initializer_list<Json> items = {});
  static Json parse(std::string_view text);
  // A byte that is not UTF-8 becomes U+FFFD.
  [[nodiscard]] std::string dump() const;

  void push_back(Json item);
  // Requires: the object has no member of that name yet.
  void add(std::string name, Json value);

  // Null if there is no such member.
  const Json& operator[](std::string_view name) const;
  [[nodiscard]] bool is_null() const { return kind_ == Kind::Null; }
  // These throw an Error for a value of another kind, but take null for an empty one.
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] size_t count() const;  // A whole number from 0 up.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::vector<Json>& items() const;
  [[nodiscard]] std::vector<std::string> texts() const;

 private:
  enum class Kind : char { Null, Bool, Number, Text, List, Object };
  friend struct JsonCodec;

  void require(Kind kind, std::string_view wanted) const;

  Kind kind_ = Kind::Null;
  double number_ = 0;
  std::string text_;
  std::vector<Json> items_;
  std::vector<std::string> names_;  // Of an object's items.
};

struct Json::Member {
  const char* name;
  Json value;
};

}  // namespace spl::studio
