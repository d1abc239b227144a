// The workbench's server: it guards every request, and answers with the page or with one of its calls.
#pragma once

#include <memory>

#include "studio/workbench.h"

namespace spl::studio {

class Server {
 public:
  // Serves until the process ends. Without a `port` it takes the usual one, or else any.
  Server(const std::string& folder, std::optional<int> port, SessionSetUp set_up);
  // Stops the scripts, so that they clean up.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // With the token.
  [[nodiscard]] std::string address() const;
  // An address that works once. It suits a browser's command line, which other users can read.
  [[nodiscard]] std::string single_use_address() const;

 private:
  class Site;
  std::shared_ptr<Site> site_;
};

}  // namespace spl::studio
