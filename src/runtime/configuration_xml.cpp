#include "runtime/configuration_xml.h"

#include <expat.h>

#include <map>
#include <memory>

#include "base/error.h"
#include "connectors/text/charset.h"
#include "data/text_scanner.h"

namespace spl {
namespace {

struct Element {
  std::string path;  // From the root, as /Config/Runtime.
  std::map<std::string, std::string> attributes;
  std::string text;
};

struct Elements {
  std::vector<Element> all;  // In the order in which they start.
  std::vector<size_t> open;
};

// Expat reads few character sets, and these files are often in GBK.
std::optional<std::string> as_utf8(std::string_view text) {
  const std::string_view head = text.substr(0, text.starts_with("<?xml") ? text.find("?>") : 0);
  const size_t begin = head.find_first_of("\"'", head.find("encoding"));
  if (begin == std::string_view::npos) return std::nullopt;
  Vector<char> converted;
  if (!Transcoder(head.substr(begin + 1, head.find(head[begin], begin + 1) - begin - 1), kUtf8)
           .convert(text, converted))
    return std::nullopt;
  return std::string(converted.begin(), converted.end());
}

std::vector<Element> elements_of(std::string_view given, const std::string& path) {
  const std::optional<std::string> converted = as_utf8(given);
  const std::string_view text = converted ? *converted : given;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(
      XML_ParserCreate(converted ? "UTF-8" : nullptr), XML_ParserFree);
  Elements found;
  XML_SetUserData(parser.get(), &found);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const char* name, const char** attributes) {
        constexpr size_t kLongestPath = 200;  // Deep nesting must not take quadratic memory.
        auto& [all, open] = *static_cast<Elements*>(data);
        Element element{
            fmt::format("{}/{}", open.empty() ? "" : all[open.back()].path.substr(0, kLongestPath), name)};
        for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
        open.push_back(all.size());
        all.push_back(std::move(element));
      },
      [](void* data, const char* /*name*/) { static_cast<Elements*>(data)->open.pop_back(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* data, const char* piece, int size) {
    auto& [all, open] = *static_cast<Elements*>(data);
    all[open.back()].text.append(piece, static_cast<size_t>(size));
  });
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), 1) == XML_STATUS_OK)
    return found.all;
  throw Error(fmt::format("{}, line {}: {}", path, XML_GetCurrentLineNumber(parser.get()),
                          XML_ErrorString(XML_GetErrorCode(parser.get()))),
              "In a URL, & is written &amp;.");
}

std::vector<std::string> split(std::string_view text, char mark) {
  std::vector<std::string> parts;
  for (TextScanner in{text}; !in.rest.empty(); in.take(mark)) {
    const std::string_view part = trimmed(in.take_bytes(in.rest.find(mark)));
    if (!part.empty()) parts.emplace_back(part);
  }
  return parts;
}

void read_setting(const Element& element, const std::string& path, Configuration& configuration) {
  const std::string_view name = std::string_view(element.path).substr(element.path.rfind('/') + 1);
  const std::string text(trimmed(element.text));
  if (name == "charSet") configuration.charset = text;
  if (name == "dateFormat") configuration.date_format = text;
  if (name == "timeFormat") configuration.time_format = text;
  if (name == "dateTimeFormat") configuration.datetime_format = text;
  if (name == "mainPath") configuration.main_path = text;
  if (name == "tempPath") configuration.temp_folder = text;
  if (name == "nullStrings") configuration.null_words = split(text, ',');
  if (name == "splPath" || name == "dfxPath")
    std::ranges::copy(split(text, ';'), std::back_inserter(configuration.script_paths));
  if (name == "cursorParallelNum" && !text.empty()) {
    TextScanner in{text};
    configuration.cursor_parts = static_cast<size_t>(in.take_number(1, 5).value_or(0));
    if (!in.rest.empty()) fail("{}: cursorParallelNum must be a small whole number", path);
  }
}

// A driver's further properties mean what they would in the URL, and may demand TLS.
void add_url_option(const std::string& name, const std::string& value, std::string& options) {
  options += fmt::format("&{}=", name);
  for (const char c : value) options += fmt::format("%{:02X}", static_cast<unsigned char>(c));
}

}  // namespace

Configuration parse_raqsoft_configuration(std::string_view text, const std::string& path) {
  std::vector<Element> elements = elements_of(text, path);
  if (elements[0].path != "/Config") fail("{} is XML, but not a configuration of esProc", path);
  Configuration configuration;
  std::vector<database::DataSource>& sources = configuration.sources;
  std::vector<std::string> url_options;
  bool is_encrypted = false;
  for (Element& element : elements) {
    auto& attributes = element.attributes;
    const std::string& name = attributes["name"];
    if (element.path.starts_with("/Config/Runtime/Esproc/")) {
      read_setting(element, path, configuration);
    } else if (element.path.starts_with("/Config/Init/")) {
      if (const std::string_view script = trimmed(element.text); !script.empty())
        configuration.init_scripts.emplace_back(script);
    } else if (element.path.ends_with("/DBList")) {
      is_encrypted = attributes["encryptLevel"] > "0" || !attributes["pwdClass"].empty();
    } else if (element.path.ends_with("/DBList/DB")) {
      sources.push_back({.name = name});
      url_options.emplace_back();
    } else if (element.path.ends_with("/DBList/DB/property")) {
      if (name == "url") sources.back().url = trimmed(attributes["value"]);
      if (name == "user") sources.back().user = attributes["value"];
      if (name == "password") sources.back().password = attributes["value"];
      sources.back().has_encrypted_password = is_encrypted && !sources.back().password.empty();
    } else if (element.path.ends_with("/DBList/DB/extended/extendedProperty")) {
      add_url_option(name, attributes["value"], url_options.back());
    }
  }
  for (size_t i = 0; i < sources.size(); ++i) {
    std::string& url = sources[i].url;
    if (!url_options[i].empty() && url.find("odbc:") == std::string::npos)
      url += (url.find('?') == std::string::npos ? "?" : "") + url_options[i];
  }
  return configuration;
}

}  // namespace spl
