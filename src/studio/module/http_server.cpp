#include <httplib.h>

#include "studio/http_module.h"

namespace {

using spl::studio::HttpHandler;
using spl::studio::HttpResponse;

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kThreads = 32;  // An idle connection holds one.
constexpr size_t kLargestRequest = size_t{64} << 20;

void respond(const HttpHandler& handler, const httplib::Request& request, httplib::Response& response) {
  HttpResponse answer = handler(
      {request.method, request.path, request.get_header_value("Host"),
       request.has_header("Origin") ? std::optional(request.get_header_value("Origin")) : std::nullopt,
       request.get_header_value("Authorization"), request.body});
  response.status = answer.status;
  response.body = std::move(answer.body);
  response.set_header("Content-Type", answer.type);
  for (const auto& [name, value] : answer.headers) response.set_header(name, value);
  // On loopback, compressing only takes time, and the library has no switch for it.
  const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
}

}  // namespace

int esplanade_serve_http(int port, const HttpHandler& handler) {
  auto server = std::make_unique<httplib::Server>();
  server->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // The default would let another process share the port, and a script's child inherit it.
  server->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
  });
  server->set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_payload_max_length(kLargestRequest);
  const auto serve = std::bind_front(respond, handler);
  server->Get(".*", serve).Post(".*", serve);
  if (port == 0) {
    port = server->bind_to_any_port(kLoopback);
  } else if (!server->bind_to_port(kLoopback, port)) {
    port = 0;
  }
  if (port <= 0) return 0;
  std::thread([server = std::move(server)] { server->listen_after_bind(); }).detach();
  return port;
}
