#include "studio/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace spl::studio {

struct JsonCodec {
  using Kind = Json::Kind;

  static Json read(const nlohmann::json& node, int depth) {
    constexpr int kDeepest = 16;
    if (depth == kDeepest) fail("the request is nested too deeply");
    if (node.is_boolean()) return node.get<bool>();
    if (node.is_number()) return node.get<double>();
    if (node.is_string()) return node.get<std::string>();
    if (node.is_null()) return {};
    Json json = node.is_array() ? Json::list() : Json::object();
    for (auto child = node.begin(); child != node.end(); ++child) {
      json.items_.push_back(read(*child, depth + 1));
      if (node.is_object()) json.names_.push_back(child.key());
    }
    return json;
  }

  static nlohmann::json write(const Json& json) {
    switch (json.kind_) {
      case Kind::Null: return nullptr;
      case Kind::Bool: return json.number_ != 0;
      case Kind::Number: return json.number_;
      case Kind::Text: return json.text_;
      default: break;
    }
    const bool is_list = json.kind_ == Kind::List;
    nlohmann::json node = is_list ? nlohmann::json::array() : nlohmann::json::object();
    for (size_t i = 0; i < json.items_.size(); ++i)
      (is_list ? node[i] : node[json.names_[i]]) = write(json.items_[i]);
    return node;
  }
};

Json::Json() = default;
Json::Json(bool value) : kind_(Kind::Bool), number_(value ? 1 : 0) {}
Json::Json(double value) : kind_(Kind::Number), number_(value) {}
Json::Json(std::string text) : kind_(Kind::Text), text_(std::move(text)) {}
Json::Json(std::string_view text) : Json(std::string(text)) {}
Json::Json(const char* text) : Json(std::string(text)) {}
Json::Json(std::vector<Json> items) : kind_(Kind::List), items_(std::move(items)) {}
Json::Json(const std::vector<std::string>& texts) : kind_(Kind::List), items_(texts.begin(), texts.end()) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  kind_ = other.kind_;
  number_ = other.number_;
  text_.swap(other.text_);
  items_.swap(other.items_);
  names_.swap(other.names_);
  return *this;
}

Json Json::object(std::initializer_list<Member> members) {
  Json json;
  json.kind_ = Kind::Object;
  for (const Member& member : members) json.add(member.name, member.value);
  return json;
}

Json Json::list(std::initializer_list<Json> items) { return Json(std::vector<Json>(items)); }

Json Json::parse(std::string_view text) {
  const nlohmann::json node = nlohmann::json::parse(text, nullptr, false);
  if (node.is_discarded()) fail("the request is not JSON");
  return JsonCodec::read(node, 0);
}

std::string Json::dump() const {
  return JsonCodec::write(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Json::push_back(Json item) { items_.push_back(std::move(item)); }

void Json::add(std::string name, Json value) {
  names_.push_back(std::move(name));
  items_.push_back(std::move(value));
}

const Json& Json::operator[](std::string_view name) const {
  static const Json kNull;
  require(Kind::Object, "an object");
  const auto found = std::ranges::find(names_, name);
  return found != names_.end() ? items_[found - names_.begin()] : kNull;
}

void Json::require(Kind kind, std::string_view wanted) const {
  if (kind_ != kind && !is_null()) fail("the request has something else where {} belongs", wanted);
}

bool Json::flag() const { return require(Kind::Bool, "true or false"), number_ != 0; }
double Json::number() const { return require(Kind::Number, "a number"), number_; }
const std::string& Json::text() const { return require(Kind::Text, "text"), text_; }
const std::vector<Json>& Json::items() const { return require(Kind::List, "a list"), items_; }

size_t Json::count() const {
  if (number() < 0 || number_ > UINT32_MAX || number_ != std::floor(number_))
    fail("the request has {} where a count belongs", number_);
  return static_cast<size_t>(number_);
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> texts;
  for (const Json& item : items()) texts.push_back(item.text());
  return texts;
}

}  // namespace spl::studio
