// The `spl` command: it serves the request, and turns each kind of failure into a message and an exit status.
#include <csignal>
#include <cstdlib>

#include "base/deep_stack.h"
#include "cli/convert.h"
#include "cli/esprocx.h"
#include "cli/etl_command.h"
#include "cli/inspect.h"
#include "cli/interrupts.h"
#include "cli/repl.h"
#include "cli/run_script.h"
#include "cli/script_tools.h"
#include "cli/studio_command.h"

namespace spl::cli {
namespace {

constexpr int kScriptFailed = 1;
constexpr int kWrongCall = 2;

// Each returns false after a failure that it has reported itself.
bool serve(const PrintRequest& request, Console& console) {
  console.out(request.text);
  return true;
}

bool serve(const RunRequest& request, Console& console) {
  if (request.script.empty() && !request.expression) return run_repl(request, console);
  run_script(request, console);
  return true;
}

bool serve(const EsprocxRequest& request, Console& console) {
  run_esprocx(request, console);
  return true;
}

bool serve(const ConvertRequest& request, Console& console) {
  convert(request, console);
  return true;
}

bool serve(const CheckRequest& request, Console& console) { return check_scripts(request, console); }

bool serve(const FormatRequest& request, Console& console) {
  format_script(request, console);
  return true;
}

bool serve(const EtlRequest& request, Console& console) {
  run_etl(request, console);
  return true;
}

bool serve(const InspectRequest& request, Console& console) { return inspect(request, console); }

bool serve(const StudioRequest& request, Console& console) {
  run_studio(request, console);
  return true;
}

int report(const Error& error, int status, Console& console) {
  const bool has_place = !error.script.empty() || !error.cell.empty();
  console.err(fmt::format("{}{}\n", has_place ? "" : "spl: ", error.report()));
  return status;
}

int run_command(int argc, const char* const* argv) {
  Console console;
  try {
    const Request request = parse_command_line(argc, argv);
    bool succeeded = false;
    run_on_deep_stack(
        [&] { succeeded = std::visit([&](const auto& one) { return serve(one, console); }, request); });
    return succeeded ? EXIT_SUCCESS : kScriptFailed;
  } catch (const UsageError& error) {
    return report(error, kWrongCall, console);
  } catch (const Error& error) {
    return report(error, kScriptFailed, console);
  } catch (const Cancelled&) {
    return report(Error("interrupted"), kScriptFailed, console);
  } catch (const OutputClosed&) {
    end_by_signal(SIGPIPE);
  } catch (const std::bad_alloc&) {
    return report(Error("the system has no more memory", "Set a lower --memory-limit, so that work spills."),
                  kScriptFailed, console);
  } catch (const std::exception& error) {
    return report(Error(error.what()), kScriptFailed, console);
  }
}

}  // namespace
}  // namespace spl::cli

int main(int argc, char** argv) {
  // A failed write then comes back as an error, and the script cleans up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = spl::cli::run_command(argc, argv);
  if (const int number = spl::cli::received_signal()) spl::cli::end_by_signal(number);
  return status;
}
