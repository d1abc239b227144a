// What the page's calls share, and the table of those calls. Threads may share it.
#pragma once

#include <map>

#include "runtime/session.h"
#include "studio/folder.h"
#include "studio/json.h"

namespace spl::studio {

class Runner;

// The options of a session for the script or job at that path, with the configuration that applies to it.
using SessionSetUp = std::function<SessionOptions(const std::string& path)>;

class Workbench {
 public:
  Workbench(const std::string& path, SessionSetUp set_up) : folder(path), set_up_(std::move(set_up)) {}

  // For a name that counts from the folder.
  [[nodiscard]] SessionOptions session_options(const std::string& name) const;
  // The runner of the page's tab that the request names. It starts on first use.
  std::shared_ptr<Runner> runner(const Json& request);
  // Null if that tab has run nothing.
  std::shared_ptr<Runner> find_runner(const Json& request);
  void close_runner(const Json& request);
  // Stops every script, and lets no more start.
  void close();

  Folder folder;

 private:
  SessionSetUp set_up_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Runner>> runners_;
  bool is_closed_ = false;
};

// Each takes a request and gives the answer, or throws. studio/src/api.ts has their forms.
using Calls = std::map<std::string, Json (*)(Workbench&, const Json&), std::less<>>;

Calls script_calls();
Calls run_calls();
Calls file_calls();
Calls etl_calls();

// The answer to a save: the file's version now, and whether it had changed and so was left alone.
Json save_file(Folder& folder, const Json& request,
               const std::function<std::string(std::string_view old)>& content);
// Throws an Error if there is no such file.
std::string read_file(const Folder& folder, const std::string& name);

}  // namespace spl::studio
