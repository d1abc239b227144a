// The `env` values of an engine. Each session works on twins of them, with no lock, and exchanges changes
// with the engine when a run starts and ends, and at `env` and `lock`.
#pragma once

#include <set>

#include "data/mirror.h"
#include "expr/workspace.h"

namespace spl {

class SharedVariables {
 public:
  // One session's part. Destroy it before the workspace.
  class Link {
   public:
    Link(SharedVariables& shared, Workspace& workspace);
    ~Link();

    // Throws if this session and another have both changed one table or sequence. These names are left out.
    void exchange(const std::set<std::string>& unshared);
    // Drops a variable that was not shared. The next exchange brings the engine's.
    void forget(Symbol name);
    // False once the session's values may differ from the engine's for good.
    [[nodiscard]] bool is_faithful() const { return is_faithful_; }
    // Whether it may still hold the former value of a variable.
    [[nodiscard]] bool is_outdated() const { return bindings_ != shared_.bindings_; }

   private:
    [[nodiscard]] std::vector<Symbol> rebound_names(const std::set<std::string>& unshared);
    void give(const std::vector<Symbol>& rebound);
    void take(const std::set<std::string>& unshared);

    SharedVariables& shared_;
    Workspace& workspace_;
    std::optional<Mirror> mirror_;
    Variables agreed_;  // The session's variables after the last exchange.
    uint64_t version_ = 0;
    uint64_t bindings_ = 0;
    bool is_faithful_ = true;
  };

 private:
  std::mutex mutex_;
  CycleCollector cycles_;
  Variables variables_;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<uint64_t> bindings_ = 0;  // Counts the times that a container was given up.
};

}  // namespace spl
