#include "cli/studio_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "cli/interrupts.h"
#include "cli/run_script.h"
#include "studio/server.h"

namespace spl::cli {
namespace {

// In a session of its own, so that Ctrl-C here does not close the browser. False if it cannot start.
bool open_browser(const std::string& address) {
  const char* const chosen = std::getenv("BROWSER");
  const char* const words[] = {chosen != nullptr && *chosen != '\0' ? chosen : "xdg-open", address.c_str(),
                               nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  const bool has_started =
      posix_spawnp(&child, words[0], &actions, &attributes, const_cast<char* const*>(words), environ) == 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (has_started) std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return has_started;
}

}  // namespace

void run_studio(const StudioRequest& request, Console& console) {
  RunRequest run = request.run;
  for (std::string* path : {&run.configuration, &run.main_path, &run.temp_folder}) {
    if (!path->empty()) *path = std::filesystem::absolute(*path);
  }
  if (const char* named = std::getenv("SPL_CONFIG");
      named != nullptr && *named != '\0' && run.configuration.empty())
    run.configuration = std::filesystem::absolute(named);
  // Scripts then behave as they do when `spl` runs them in that folder.
  std::filesystem::current_path(request.folder);

  CancelToken signalled;
  const InterruptScope interrupts(signalled);
  const studio::Server server(".", request.port, [run, &console](const std::string& script) {
    RunRequest own = run;
    own.script = script;
    return set_up_session(own, console);
  });
  console.out(server.address() + "\n");
  if (!request.has_no_browser && !open_browser(server.single_use_address()))
    console.err("No browser could be started. Open that address in one.\n");
  if (console.err_is_terminal()) console.err("Press Ctrl-C to stop.\n");
  while (!signalled.is_cancelled()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace spl::cli
