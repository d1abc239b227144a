// What all the scripts of one session share.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "base/services.h"
#include "data/cycles.h"
#include "expr/variables.h"

namespace spl {

class Library;

class Workspace {
 public:
  // Something that a family of functions keeps for the length of a session.
  struct State {
    virtual ~State() = default;
    // The script ended well.
    virtual void finish() {}
    // Whether it stays when the session is used for another run.
    [[nodiscard]] virtual bool is_lasting() const { return false; }
  };

  Workspace(Services& services, const Library& library) : services(services), library(library) {}
  ~Workspace();

  // A script's file name as a path. Backslashes part folders, as they do on Windows.
  [[nodiscard]] std::string path_of(std::string_view name) const;

  template <std::derived_from<State> T>
  T& state() {
    const std::lock_guard lock(states_mutex_);
    std::unique_ptr<State>& state = states_[typeid(T)];
    if (!state) state = std::make_unique<T>();
    return static_cast<T&>(*state);
  }
  void finish();
  // Drops every state that is not lasting: connections close, and unfinished files are discarded.
  void forget_run();

  // Call it after storing a value of type `stored` into a record's store or a sequence.
  void note_stored(Counted& container, Type stored) {
    if (stored >= Type::Record) cycles.watch(container);
  }

  // Lets the threads of a `fork` run while this one waits. `waiting` must touch no Value.
  void wait(const std::function<void()>& waiting);

  Services& services;
  const Library& library;
  std::string main_path;
  std::function<void(std::string_view)> print;
  bool value_by_value = false;
  size_t least_batch_rows = 8;  // Shorter loops go value by value.
  size_t morsel_rows = 32'768;
  CycleCollector cycles;
  Variables globals;  // Set by env().
  // Held by the thread that runs statements.
  std::mutex turn;

 private:
  std::mutex states_mutex_;
  std::map<std::type_index, std::unique_ptr<State>> states_;
};

}  // namespace spl
