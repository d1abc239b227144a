// A stored table is its root: all else in the file is only ever added to. So a process that is given the
// roots that another has read sees the same snapshots, whatever has been committed since.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/file.h"

namespace spl::parts {

// The first bytes of each file and then a checksum of its last, by its absolute path.
using Roots = std::map<std::string, std::string>;

class PinnedFiles final : public FileSystem {
 public:
  struct Seen {
    Roots roots;
    std::vector<std::shared_ptr<File>> files;  // Only while one is open can replaced_among() tell of it.
    std::string obstacle;  // Something that it did to files and that another process cannot repeat.
  };

  // From now on each root is read once, and noted.
  void begin_noting();
  [[nodiscard]] Seen noted();
  void end_noting();
  // One of these whose name has gone to another file since it was opened here, or nothing.
  [[nodiscard]] std::string replaced_among(const Roots& roots);
  // From now on only these tables can be read, as of these roots, and nothing can be written. Removing
  // a file, as cursor@x does, is left to the driver.
  void hold_to(const Roots& roots);

  std::shared_ptr<File> open(const std::string& path, Access access) override;
  std::shared_ptr<File> stage(const std::string& path) override;
  std::shared_ptr<File> temporary(const std::string& folder) override;
  bool exists(const std::string& path) override;
  void remove(const std::string& path) override;
  void link(const std::string& path, const std::string& name) override;

 private:
  enum class Mode : uint8_t { Plain, Noting, Held };
  class PinnedFile;

  FileSystem& for_writing(const std::string& path);
  // Nothing if the file is to be read as it is now.
  std::optional<std::string> root_of(const File& file, const std::string& absolute_path);
  [[nodiscard]] bool is_pinned(const std::string& absolute_path);

  std::mutex mutex_;
  std::atomic<Mode> mode_ = Mode::Plain;
  Seen seen_;
  std::multimap<std::string, std::weak_ptr<File>> opened_;
};

}  // namespace spl::parts
