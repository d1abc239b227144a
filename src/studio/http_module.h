// The HTTP server is a module that loads on first use, as its library would slow every start of `spl`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spl::studio {

struct HttpRequest {
  std::string method;
  std::string path;
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  std::string type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

// Many threads call it at once. It must not throw.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

}  // namespace spl::studio

// Serves 127.0.0.1 on threads of its own, until the process ends. Gives the port, which the system chooses if
// `port` is zero. Gives zero if it cannot have the port.
extern "C" [[gnu::visibility("default")]] int esplanade_serve_http(int port,
                                                                   const spl::studio::HttpHandler& handler);
