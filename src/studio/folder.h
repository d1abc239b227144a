// The folder that the workbench was started in. The page reaches files through it, and so none outside.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace spl::studio {

class Folder {
 public:
  struct Entry {
    std::string name;
    bool is_folder = false;
    uint64_t bytes = 0;
  };

  explicit Folder(const std::string& path) : root_(std::filesystem::canonical(path)) {}

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  // The real path of a name that counts from the folder. Throws an Error if it, or a link, leads outside.
  [[nodiscard]] std::filesystem::path locate(const std::string& name) const;
  // Folders first. It leaves out hidden files, links that lead outside, and what is no regular file.
  [[nodiscard]] std::vector<Entry> list(const std::string& name) const;

  // Its first `most` bytes, or nothing if there is no such file.
  [[nodiscard]] std::optional<std::string> read(const std::string& name,
                                                size_t most = kLargestDocument) const;
  // Changes when the content does. Empty if there is no such file.
  static std::string version_of(const std::optional<std::string>& content);
  // Writes the file, whole or not at all, unless it no longer has that version.
  [[nodiscard]] bool replace(const std::string& name, const std::string& version, std::string_view content);

 private:
  static constexpr size_t kLargestDocument = (size_t{16} << 20) + 1;  // Enough to be refused as too large.

  [[nodiscard]] std::optional<std::filesystem::path> inside(const std::filesystem::path& path) const;

  std::filesystem::path root_;
  std::mutex writing_;
};

// In lower case, with its dot.
std::string extension_of(const std::string& name);

}  // namespace spl::studio
