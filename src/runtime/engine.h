// What a host program runs scripts on, from any number of threads. Each run borrows a session, and the values
// that go in and come out are twins (data/mirror.h), so no two threads ever hold the same container.
#pragma once

#include "base/cancel_switch.h"
#include "library/language/commons.h"
#include "runtime/session.h"
#include "runtime/shared_variables.h"

namespace spl {

class Engine;

namespace parts {
struct Distributor;
}

// A script that was prepared. Threads may share it.
class Program {
 public:
  struct Version {
    std::string bytes;
    Grid grid;
  };

  static std::unique_ptr<Program> of_file(const std::string& path);
  static std::unique_ptr<Program> of_grid(std::string_view bytes, const std::string& name);
  static std::unique_ptr<Program> of_expression(std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_file() const { return !path_.empty(); }
  // As its file is now. It is the same object for as long as the bytes are the same.
  [[nodiscard]] std::shared_ptr<const Version> current() const;

 private:
  std::string name_;
  std::string path_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Version> version_;
};

// A session while a run, or a cursor in its result, has it.
class Lease;

// A value outside any session. Nothing changes it, so threads may share it.
struct HostValue {
  struct Keeper {
    std::shared_ptr<Lease> lease;  // Set if there are cursors in the value.
    std::vector<Value> cursors;    // None goes while another may be read.
    CycleCollector cycles;
  };

  // A twin of a session's value. With a lease, its cursors stay usable.
  static HostValue taken_from(const Value& value, const std::shared_ptr<Lease>& lease = nullptr);
  // A twin that the owner of `cycles` may change.
  [[nodiscard]] Value given_to(CycleCollector& cycles) const;
  // Something that is in this value.
  [[nodiscard]] HostValue part(Value inner) const { return {keeper, std::move(inner)}; }
  // Up to `count` more rows of a cursor.
  [[nodiscard]] HostValue fetch(size_t count) const;

  std::shared_ptr<Keeper> keeper;
  Value value;
};

class HostArgument {
 public:
  virtual ~HostArgument() = default;
  // If it is a table, fields that are not wanted may be left null.
  [[nodiscard]] virtual Value value_for(Workspace& workspace,
                                        const std::function<FieldSet()>& wanted) const = 0;
};

class Engine : public std::enable_shared_from_this<Engine> {
 public:
  struct Argument {
    std::string_view name;      // Empty to take the next parameter, or else to be ?1, ?2 and so on.
    const HostArgument* value;  // Null for null.
  };
  struct Outcome {
    HostValue result;
    bool is_several = false;
    HostValue profile;  // With a distributor.
  };

  // Runs the configuration's init scripts.
  static std::shared_ptr<Engine> open(SessionOptions options, std::shared_ptr<SharedFacilities> facilities);
  ~Engine();

  [[nodiscard]] std::unique_ptr<Program> prepare_file(std::string_view name);
  // The last two may be null.
  Outcome run(const Program& program, std::span<const Argument> arguments, std::shared_ptr<CancelSwitch> stop,
              const parts::Distributor* distributor = nullptr);
  [[nodiscard]] SharedFacilities& facilities() { return *facilities_; }

 private:
  friend class Lease;
  struct Seat;

  Engine(SessionOptions options, std::shared_ptr<SharedFacilities> facilities);
  std::unique_ptr<Seat> take_seat();
  void give_back(std::unique_ptr<Seat> seat);
  void disown_seats_of_parent();

  SessionOptions options_;
  std::shared_ptr<SharedFacilities> facilities_;
  SharedVariables variables_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Seat>> idle_;
  uint64_t forks_;
};

}  // namespace spl
