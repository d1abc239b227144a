#include "runtime/engine.h"

#include <pthread.h>

#include <filesystem>

#include "exec/cursor.h"
#include "runtime/parts/driver.h"
#include "runtime/script.h"
#include "runtime/wanted_fields.h"
#include "syntax/script_layout.h"

namespace spl {
namespace {

// How many times the process has come out of fork() as the child.
uint64_t fork_count() {
  static std::atomic<uint64_t> count = 0;
  static const int kRegistered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count + static_cast<uint64_t>(kRegistered);
}

bool is_container(const Value& value) {
  return value.is(Type::Record) || value.is(Type::Sequence) || value.is(Type::Object);
}

}  // namespace

std::unique_ptr<Program> Program::of_file(const std::string& path) {
  auto program = std::make_unique<Program>();
  program->name_ = path;
  program->path_ = std::filesystem::absolute(path);
  static_cast<void>(program->current());
  return program;
}

std::unique_ptr<Program> Program::of_grid(std::string_view bytes, const std::string& name) {
  auto program = std::make_unique<Program>();
  program->name_ = name;
  program->version_ = std::make_shared<Version>(Version{std::string(bytes), parse_script(bytes, name)});
  return program;
}

std::unique_ptr<Program> Program::of_expression(std::string_view text) {
  auto program = std::make_unique<Program>();
  program->version_ = std::make_shared<Version>(
      Version{fmt::format("#\tA\n\t={}\n", syntax::escape_cell(text)), Grid::of_expression(text)});
  return program;
}

std::shared_ptr<const Program::Version> Program::current() const {
  if (!is_file()) return version_;
  // Reading a script costs little more than asking for its time, which misses a quick second change.
  const std::string bytes = read_script_bytes(local_file_system(), path_);
  const std::lock_guard lock(mutex_);
  if (!version_ || bytes != version_->bytes)
    version_ = std::make_shared<Version>(Version{bytes, parse_script(bytes, name_)});
  return version_;
}

// A session, with its twins of the `env` values and the scripts that it has bound.
struct Engine::Seat {
  struct Bound {
    std::weak_ptr<const Program::Version> version;
    Ref<Script> script;
  };

  // One that can cut plans serves one run only.
  Seat(Engine& engine, bool cuts_plans)
      : files(cuts_plans ? std::make_unique<parts::PinnedFiles>() : nullptr),
        session([&] {
          SessionOptions options = engine.options_;
          if (files) options.files = files.get();
          return options;
        }()),
        commons(session.workspace().state<Commons>()),
        link(engine.variables_, session.workspace()) {
    commons.shared = engine.facilities_;
    commons.exchange = [this] { link.exchange(commons.unshared_names); };
  }

  Ref<Script> script_of(const Program& program, const std::shared_ptr<const Program::Version>& version) {
    if (const auto found = scripts.find(version.get());
        found != scripts.end() && !found->second.version.expired())
      return found->second.script;
    std::erase_if(scripts, [](const auto& entry) { return entry.second.version.expired(); });
    Ref<Script> script = make<Script>(session.workspace(), version->grid, program.name());
    script->has_placeholders = !program.is_file();
    scripts[version.get()] = {version, script};
    return script;
  }

  // Its changes to `env` values reach the engine before its locks are free.
  void end_run() {
    const SharedFacilities::Token ended = std::exchange(commons.run, std::make_shared<const int>());
    commons.exchange();
  }

  std::unique_ptr<parts::PinnedFiles> files;
  Session session;
  Commons& commons;
  SharedVariables::Link link;
  std::unordered_map<const Program::Version*, Bound> scripts;
  uint64_t forks = fork_count();
};

class Lease {
 public:
  Lease(std::shared_ptr<Engine> engine, std::shared_ptr<CancelSwitch> stop, bool cuts_plans = false)
      : engine_(std::move(engine)),
        seat_(cuts_plans ? std::make_unique<Engine::Seat>(*engine_, true) : engine_->take_seat()),
        stop_(std::move(stop)) {
    if (stop_) stop_->attach(seat_->session.cancel_token());
  }
  ~Lease() {
    if (stop_) stop_->detach(seat_->session.cancel_token());
    if (was_read && seat_->forks == fork_count()) end_reading();
    engine_->give_back(std::move(seat_));
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  [[nodiscard]] Engine::Seat& seat() const { return *seat_; }

  std::recursive_mutex reading;  // Its cursors are read one at a time. It guards these two.
  bool is_being_read = false;
  bool was_read = false;

 private:
  // A cursor's steps may have changed `env` values, and no caller is left to take an error.
  void end_reading() noexcept {
    try {
      if (seat_->link.is_faithful()) seat_->end_run();
    } catch (const std::exception& failure) {
      engine_->options_.warn(failure.what());
    }
  }

  std::shared_ptr<Engine> engine_;
  std::unique_ptr<Engine::Seat> seat_;
  std::shared_ptr<CancelSwitch> stop_;
};

HostValue HostValue::taken_from(const Value& value, const std::shared_ptr<Lease>& lease) {
  if (!is_container(value)) return {nullptr, value};
  const auto keeper = std::make_shared<Keeper>();
  Mirror mirror(nullptr, &keeper->cycles, [&](const Value& handle) {
    if (!lease || handle.as_object<Cursor>() == nullptr) return stand_in(handle, "");
    keeper->lease = lease;
    return keeper->cursors.emplace_back(handle);
  });
  return {keeper, mirror.twin(value, Mirror::kNear)};
}

Value HostValue::given_to(CycleCollector& cycles) const {
  if (!is_container(value)) return value;
  const auto refuse = [](const Value& /*cursor*/) -> Value {
    throw UsageError("a cursor cannot go from one run to another", "Fetch its rows, and pass those.");
  };
  return Mirror(nullptr, &cycles, refuse).twin(value, Mirror::kNear);
}

HostValue HostValue::fetch(size_t count) const {
  auto* cursor = value.as_object<Cursor>();
  if (cursor == nullptr) throw UsageError(fmt::format("expected a cursor, not {}", describe(value)));
  Lease& lease = *keeper->lease;
  if (lease.seat().forks != fork_count()) throw UsageError("this cursor belongs to the parent process");
  const std::lock_guard reading(lease.reading);
  if (std::exchange(lease.is_being_read, true))
    throw UsageError("a function that a cursor calls cannot read a cursor of the same run");
  const std::unique_ptr<Lease, void (*)(Lease*)> done(&lease, [](Lease* own) { own->is_being_read = false; });
  lease.was_read = true;
  return taken_from(lease.seat().session.fetch(*cursor, count));
}

Engine::Engine(SessionOptions options, std::shared_ptr<SharedFacilities> facilities)
    : options_(std::move(options)), facilities_(std::move(facilities)), forks_(fork_count()) {}

Engine::~Engine() { disown_seats_of_parent(); }

std::shared_ptr<Engine> Engine::open(SessionOptions options, std::shared_ptr<SharedFacilities> facilities) {
  std::shared_ptr<Engine> engine(new Engine(std::move(options), std::move(facilities)));
  static_cast<void>(Lease(engine, nullptr));  // Shows any mistake in the configuration.
  for (const std::string& name : engine->options_.configuration.init_scripts)
    engine->run(*engine->prepare_file(name), {}, nullptr);
  return engine;
}

// Their worker threads did not come along, so they can be neither used nor destroyed.
void Engine::disown_seats_of_parent() {
  if (std::exchange(forks_, fork_count()) == fork_count()) return;
  for (std::unique_ptr<Seat>& seat : std::exchange(idle_, {})) std::ignore = seat.release();
}

std::unique_ptr<Engine::Seat> Engine::take_seat() {
  std::unique_ptr<Seat> seat;
  if (const std::lock_guard lock(mutex_); disown_seats_of_parent(), !idle_.empty()) {
    seat = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!seat) return std::make_unique<Seat>(*this, false);
  seat->session.configure_run();
  return seat;
}

void Engine::give_back(std::unique_ptr<Seat> seat) {
  constexpr size_t kMostIdle = 64;
  if (seat->forks != fork_count()) return static_cast<void>(std::ignore = seat.release());
  if (!seat->link.is_faithful() || seat->files) return;
  for (const std::string& name : std::exchange(seat->commons.unshared_names, {}))
    seat->link.forget(Symbol(name));
  seat->session.forget_run();
  // Idle sessions must not keep a table alive that `env` has replaced.
  std::vector<std::unique_ptr<Seat>> outdated;
  const std::lock_guard lock(mutex_);
  for (std::unique_ptr<Seat>& idle : idle_) {
    if (idle->link.is_outdated()) outdated.push_back(std::move(idle));
  }
  std::erase(idle_, nullptr);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(seat));
}

std::unique_ptr<Program> Engine::prepare_file(std::string_view name) {
  const Lease lease(shared_from_this(), nullptr);
  return Program::of_file(find_script(lease.seat().session.workspace(), name));
}

Engine::Outcome Engine::run(const Program& program, std::span<const Argument> arguments,
                            std::shared_ptr<CancelSwitch> stop, const parts::Distributor* distributor) {
  const auto lease = std::make_shared<Lease>(shared_from_this(), std::move(stop), distributor != nullptr);
  Seat& seat = lease->seat();
  Workspace& workspace = seat.session.workspace();
  seat.commons.exchange();
  const std::shared_ptr<const Program::Version> version = program.current();
  const Ref<Script> script = seat.script_of(program, version);
  if (distributor != nullptr) {
    parts::Plan common{program.name(), version->bytes, script->has_placeholders, options_.configuration};
    common.configuration.main_path = std::filesystem::absolute(workspace.path_of("."));
    workspace.state<parts::Driver>().attend(seat.session, *seat.files, *distributor, std::move(common));
  }
  std::vector<ScriptArgument> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    const auto wanted = [&] { return fields_wanted_of(argument.name, *script); };
    values.push_back({std::string(argument.name),
                      argument.value != nullptr ? argument.value->value_for(workspace, wanted) : Value()});
  }
  Value result;
  try {
    result = seat.session.run(*script, values);
    seat.session.finish();
  } catch (...) {
    // A call of a function that is registered later must bind anew.
    std::erase_if(seat.scripts, [&](const auto& entry) { return entry.second.script == script; });
    if (seat.link.is_faithful()) seat.end_run();
    throw;
  }
  seat.end_run();
  const Value profile = distributor != nullptr ? workspace.state<parts::Driver>().report(result) : Value();
  return {HostValue::taken_from(result, lease), seat.session.gave_several(), {nullptr, profile}};
}

}  // namespace spl
