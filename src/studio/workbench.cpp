#include "studio/workbench.h"

#include "studio/runner.h"

namespace spl::studio {

SessionOptions Workbench::session_options(const std::string& name) const {
  static_cast<void>(folder.locate(name));
  return set_up_(name);
}

std::shared_ptr<Runner> Workbench::runner(const Json& request) {
  constexpr size_t kMostRunners = 200;
  if (std::shared_ptr<Runner> found = find_runner(request)) return found;
  const std::lock_guard lock(mutex_);
  if (is_closed_) fail("the workbench is closing");
  if (runners_.size() == kMostRunners)
    throw Error(fmt::format("{} tabs have values already", kMostRunners),
                "Close some, or start spl studio again.");
  return runners_.try_emplace(request["tab"].text(), std::make_shared<Runner>()).first->second;
}

std::shared_ptr<Runner> Workbench::find_runner(const Json& request) {
  const std::lock_guard lock(mutex_);
  const auto found = runners_.find(request["tab"].text());
  return found != runners_.end() ? found->second : nullptr;
}

void Workbench::close_runner(const Json& request) {
  if (const std::shared_ptr<Runner> found = find_runner(request)) found->close();
  const std::lock_guard lock(mutex_);
  runners_.erase(request["tab"].text());
}

void Workbench::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for (const auto& [tab, runner] : runners_) runner->close();
}

Json save_file(Folder& folder, const Json& request,
               const std::function<std::string(std::string_view)>& content) {
  const std::string& name = request["path"].text();
  const std::string& version = request["version"].text();
  if (const std::optional<std::string> old = folder.read(name); Folder::version_of(old) == version) {
    const std::string text = content(old.value_or(""));
    if (text == old || folder.replace(name, version, text))
      return Json::object({{"isSaved", true}, {"version", Folder::version_of(text)}});
  }
  return Json::object({{"isSaved", false}, {"version", Folder::version_of(folder.read(name))}});
}

std::string read_file(const Folder& folder, const std::string& name) {
  std::optional<std::string> content = folder.read(name);
  if (!content) fail("there is no file {}", name);
  return std::move(*content);
}

}  // namespace spl::studio
