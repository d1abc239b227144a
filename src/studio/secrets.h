// Keeps passwords from the page.
#pragma once

#include "runtime/configuration.h"

namespace spl::studio {

class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const Configuration& configuration);

  // With stars for the passwords of URLs. In text that speaks of a password, the configured ones are starred
  // too. Elsewhere they are not, since a password such as "admin" may well be ordinary data.
  [[nodiscard]] std::string hide(std::string_view text) const;

 private:
  std::vector<std::string> passwords_;
};

bool mentions_password(std::string_view text);

}  // namespace spl::studio
