#include "studio/server.h"

#include <sys/random.h>

#include <array>

#include "base/installed.h"
#include "base/shared_library.h"
#include "studio/http_module.h"
#include "studio/page_script.h"

namespace spl::studio {
namespace {

// The browser keeps unsaved work by port, so the same one is worth having again.
constexpr int kUsualPort = 8642;
constexpr std::string_view kNonceMark = "CSP_NONCE";  // As studio/vite.config.ts has it.

std::string random_word() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) fail("the system gives no random numbers");
  std::string word;
  for (const unsigned char byte : bytes) word += fmt::format("{:02x}", byte);
  return word;
}

// It takes the same time wherever they differ.
bool is_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  volatile int difference = 0;
  for (size_t i = 0; i < given.size(); ++i) difference = difference | (given[i] ^ secret[i]);
  return difference == 0;
}

std::string media_type(const std::string& name) {
  static const std::map<std::string, std::string> kTypes = {{".html", "text/html; charset=utf-8"},
                                                            {".js", "text/javascript; charset=utf-8"},
                                                            {".css", "text/css; charset=utf-8"},
                                                            {".svg", "image/svg+xml"},
                                                            {".woff2", "font/woff2"}};
  const auto found = kTypes.find(extension_of(name));
  return found != kTypes.end() ? found->second : "text/plain; charset=utf-8";
}

// The page's files by the paths of their URLs. No request names a file on disk.
std::map<std::string, std::string> read_page() {
  const std::filesystem::path place = installed_file("share/esplanade/studio");
  if (!std::filesystem::exists(place / "index.html")) {
    throw Error(fmt::format("the workbench's page is not in {}", place.string()),
                "Build it with make studio, which needs Node.js 20.19 or later.");
  }
  const Folder folder(place);
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.root())) {
    const std::string name = entry.path().lexically_relative(folder.root());
    if (entry.is_regular_file()) files["/" + name] = read_file(folder, name);
  }
  return files;
}

HttpResponse json_response(int status, const Json& body) { return {status, "application/json", body.dump()}; }

HttpResponse refusal(int status, const Error& error) { return json_response(status, to_json(error)); }

}  // namespace

class Server::Site {
 public:
  Site(const std::string& folder, SessionSetUp set_up) : workbench(folder, std::move(set_up)) {
    for (Calls some : {script_calls(), run_calls(), file_calls(), etl_calls()}) calls_.merge(some);
  }

  HttpResponse respond(const HttpRequest& request) {
    std::string nonce;
    HttpResponse response;
    try {
      nonce = random_word();
      response = route(request, nonce);
    } catch (...) {
      response = refusal(400, current_error());
    }
    const bool is_lasting =
        response.status == 200 && request.path.starts_with("/assets/");  // Named by content.
    response.headers = {
        {"Content-Security-Policy",
         fmt::format("default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; font-src 'self'; "
                     "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                     "frame-ancestors 'none'; require-trusted-types-for 'script'",
                     nonce)},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", is_lasting ? "max-age=31536000, immutable" : "no-store"}};
    return response;
  }

  Workbench workbench;
  const std::string token = random_word();
  const std::string ticket = random_word();
  std::atomic<int> port = 0;

 private:
  HttpResponse route(const HttpRequest& request, const std::string& nonce) {
    // A browser leaves port 80 out.
    const std::string suffix = port == 80 ? "" : fmt::format(":{}", port.load());
    if (request.host != "127.0.0.1" + suffix)
      return refusal(403,
                     Error("the request is for another host", "Open the address that spl studio printed."));
    if (request.origin && *request.origin != "http://" + request.host)
      return refusal(403, Error("the request comes from another site"));
    if (!request.path.starts_with("/api/")) return page_file(request.path, nonce);
    const auto bears = [&](const std::string& secret) {
      return is_secret(request.authorization, "Bearer " + secret);
    };
    if (request.path == "/api/token" && bears(ticket) && !is_ticket_used_.exchange(true))
      return json_response(200, token);
    if (!bears(token))
      return refusal(401, Error("the request lacks this workbench's token",
                                "Open the address that spl studio printed."));
    const auto call = calls_.find(request.path.substr(std::string_view("/api/").size()));
    if (call == calls_.end() || request.method != "POST") return refusal(404, Error("there is no such call"));
    return json_response(200, call->second(workbench, Json::parse(request.body)));
  }

  [[nodiscard]] HttpResponse page_file(const std::string& path, const std::string& nonce) const {
    const auto found = page_.find(path == "/" ? "/index.html" : path);
    if (found == page_.end()) return refusal(404, Error("there is no such page"));
    HttpResponse response{200, media_type(found->first), found->second};
    if (found->first != "/index.html") return response;
    for (size_t at = 0; (at = response.body.find(kNonceMark, at)) != std::string::npos;)
      response.body.replace(at, kNonceMark.size(), nonce);
    return response;
  }

  const ConcurrentScope sessions_run_side_by_side_;
  const std::map<std::string, std::string> page_ = read_page();
  Calls calls_;
  std::atomic<bool> is_ticket_used_ = false;
};

Server::Server(const std::string& folder, std::optional<int> port, SessionSetUp set_up)
    : site_(std::make_shared<Site>(folder, std::move(set_up))) {
  const SharedLibrary module(installed_file("lib/libesplanade_http.so"),
                             "libcpp-httplib-dev, and build again");
  const auto serve = SPL_SYMBOL(module, esplanade_serve_http);
  const HttpHandler handler = std::bind_front(&Site::respond, site_);
  site_->port = serve(port.value_or(kUsualPort), handler);
  if (site_->port == 0 && !port) site_->port = serve(0, handler);
  if (site_->port == 0) {
    throw Error(fmt::format("cannot listen on port {} of 127.0.0.1", port.value_or(0)),
                "Another program may have it. Choose another with --port.");
  }
}

Server::~Server() { site_->workbench.close(); }

std::string Server::address() const {
  return fmt::format("http://127.0.0.1:{}/#token={}", site_->port.load(), site_->token);
}

std::string Server::single_use_address() const {
  return fmt::format("http://127.0.0.1:{}/#ticket={}", site_->port.load(), site_->ticket);
}

}  // namespace spl::studio
