#include "studio/secrets.h"

#include <boost/algorithm/string/predicate.hpp>

#include "base/redaction.h"

namespace spl::studio {

Secrets::Secrets(const Configuration& configuration) {
  for (const database::DataSource& source : configuration.sources) {
    if (!source.password.empty()) passwords_.push_back(source.password);
  }
}

std::string Secrets::hide(std::string_view text) const {
  if (text.find_first_of(":=") == std::string_view::npos) return std::string(text);
  std::string hidden = redacted(text);
  if (passwords_.empty() || !mentions_password(text)) return hidden;
  for (const std::string& password : passwords_) hidden = redacted(hidden, password);
  return hidden;
}

bool mentions_password(std::string_view text) {
  return boost::icontains(text, "password") || boost::icontains(text, "pwd");
}

}  // namespace spl::studio
