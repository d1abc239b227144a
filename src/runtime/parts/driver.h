// The side that runs the script. It has each large scan of a stored table run in parts, and combines what
// they give. All else, and every side effect, happens here.
#pragma once

#include "runtime/parts/pieces.h"
#include "runtime/parts/recorder.h"
#include "runtime/session.h"

namespace spl::parts {

struct Distributor {
  // Gives the records of the next pieces, or none at the end.
  using Pieces = std::function<std::optional<Column>(Services&)>;

  uint64_t least_rows;  // Smaller tables are read here.
  uint64_t rows_per_part;
  uint32_t least_parts;
  std::function<Pieces(std::string_view plan, uint32_t parts)> run;
};

// It lives as long as its session's run.
class Driver final : public Workspace::State {
 public:
  // `files` are the session's.
  void attend(Session& session, PinnedFiles& files, Distributor distributor, Plan common);
  // Stops attending. Gives a table that says, for each cell that read stored rows, where and why.
  Value report(const Value& result);

 private:
  struct Line {
    std::string cell;
    std::string reason;  // Why it was read here. Empty if it was not.
    int64_t parts = 0;
    int64_t rows = 0;
    int64_t bytes = 0;
  };

  void around_drain(const Drain& drain, const std::function<void()>& read_here);
  // These give a reason to read it here instead, or nothing.
  [[nodiscard]] std::string obstacle_to(const Drain& drain) const;
  [[nodiscard]] std::string distribute(const Drain& drain, uint32_t earlier_drains, Line& line);
  void add(Line line);

  Session* session_ = nullptr;
  PinnedFiles* files_ = nullptr;
  Distributor distributor_;
  Plan common_;
  std::optional<Recorder> recorder_;
  std::atomic<bool> is_draining_ = false;
  uint64_t drained_rows_ = 0;
  std::vector<Line> lines_;
};

}  // namespace spl::parts
