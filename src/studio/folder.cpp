#include "studio/folder.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"

namespace spl::studio {

namespace fs = std::filesystem;

std::optional<fs::path> Folder::inside(const fs::path& path) const {
  // The engine takes a backslash for a slash, and the system stops at a zero.
  constexpr std::string_view kMisread("\\\0", 2);
  const auto is_plain = [&](const fs::path& whole) {
    return whole.native().find_first_of(kMisread, root_.native().size()) == std::string::npos;
  };
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(path, failure);
  if (failure || !is_plain(path) || !is_plain(real)) return std::nullopt;
  if (std::ranges::mismatch(root_, real).in1 != root_.end()) return std::nullopt;
  // A link that is left leads nowhere yet, or stood behind a folder that does not exist.
  for (fs::path part = real; part.native().size() > root_.native().size(); part = part.parent_path()) {
    if (fs::is_symlink(part, failure)) return std::nullopt;
  }
  return real;
}

fs::path Folder::locate(const std::string& name) const {
  if (std::optional<fs::path> path = inside(root_ / name)) return *path;
  throw Error(fmt::format("{} is not inside the workbench's folder", name),
              "Start spl studio in a folder that holds it.");
}

std::vector<Folder::Entry> Folder::list(const std::string& name) const {
  std::vector<Entry> entries;
  std::error_code failure;
  fs::directory_iterator found(locate(name), failure);
  if (failure) fail("cannot list the folder {}: {}", name, failure.message());
  for (const fs::directory_entry& entry : found) {
    const std::string own_name = entry.path().filename();
    if (own_name.starts_with('.') || (entry.is_symlink(failure) && !inside(entry.path()))) continue;
    if (entry.is_directory(failure)) entries.push_back({own_name, true});
    if (entry.is_regular_file(failure)) entries.push_back({own_name, false, entry.file_size(failure)});
  }
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder ? a.is_folder : strcasecmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  return entries;
}

std::optional<std::string> Folder::read(const std::string& name, size_t most) const {
  const std::string path = locate(name);
  if (!local_file_system().exists(path)) return std::nullopt;
  const std::shared_ptr<File> file = local_file_system().open(path, FileSystem::Access::Read);
  std::string content(std::min<uint64_t>(file->size(), most), '\0');
  content.resize(file->read(0, std::as_writable_bytes(std::span(content))));
  return content;
}

std::string Folder::version_of(const std::optional<std::string>& content) {
  return content ? fmt::format("{}-{:x}", content->size(), std::hash<std::string>()(*content)) : "";
}

bool Folder::replace(const std::string& name, const std::string& version, std::string_view content) {
  const std::lock_guard lock(writing_);
  const fs::path path = locate(name);
  std::error_code left_to_stage;
  fs::create_directories(path.parent_path(), left_to_stage);
  const std::shared_ptr<File> file = local_file_system().stage(path);
  file->write(0, std::as_bytes(std::span(content)));
  file->sync();  // First, so that little time passes between the check and the rename.
  if (version_of(read(name)) != version) return false;
  file->publish(version.empty() ? File::IfExists::Fail : File::IfExists::Replace);
  return true;
}

std::string extension_of(const std::string& name) {
  std::string extension = fs::path(name).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

}  // namespace spl::studio
