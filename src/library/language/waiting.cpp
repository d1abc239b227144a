// sleep and lock. While one thread of a fork waits, the others run.
#include <chrono>
#include <thread>

#include "data/value_text.h"
#include "expr/adapters.h"
#include "library/language/commons.h"

namespace spl {
namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point deadline_after(const Value& millis) {
  constexpr int64_t kForever = int64_t{1} << 40;
  return Clock::now() + std::chrono::milliseconds(
                            millis.is_null() ? kForever : std::clamp<int64_t>(millis.to_long(), 0, kForever));
}

Value lock(const Arguments& in) {
  Commons& commons = in.frame.workspace().state<Commons>();
  const std::string name = to_text(in[0]);
  if (in.has('u')) {
    commons.exchange();
    return Value(commons.shared->release_lock(name, commons.run));
  }
  const Clock::time_point deadline = deadline_after(in[1]);
  bool taken = false;
  in.frame.workspace().wait(
      [&] { taken = commons.shared->take_lock(name, commons.run, deadline, in.frame.services().cancel); });
  if (taken) commons.exchange();
  return Value(taken);
}

Value sleep(const Arguments& in) {
  const Clock::time_point deadline = deadline_after(Value(in[0].to_long()));
  in.frame.workspace().wait([&] {
    while (Clock::now() < deadline) {
      in.frame.services().cancel.check();
      std::this_thread::sleep_until(std::min(deadline, Clock::now() + kPatience));
    }
  });
  return {};
}

}  // namespace

void add_waiting(Library& library) {
  library.add(scalar({.name = "sleep",
                      .params = "ms",
                      .required = 1,
                      .doc = "Waits for ms milliseconds.",
                      .example = {"=sleep(1)", "null"},
                      .effects = kWrites},
                     sleep));
  library.add(scalar(
      {.name = "lock",
       .params = "name,ms",
       .required = 1,
       .options = {{'u', "Release it."}},
       .doc = "Waits until no other thread holds the named lock, and takes it. False if ms milliseconds "
              "pass first.",
       .example = {R"(=[lock("log"),lock@u("log")])", "[true,true]"},
       .effects = kWrites},
      lock));
}

}  // namespace spl
