#include "runtime/parts/pinned_files.h"

#include <filesystem>

#include "base/checksum.h"
#include "storage/root.h"

namespace spl::parts {
namespace {

std::string absolute(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

// A root alone could fit another file that has taken the name. The bytes before its end hold the checksums of
// the last columns, and no later commit changes them.
std::string tail_checksum(const File& file, std::string_view roots) {
  constexpr uint64_t kTailBytes = 1 << 16;
  constexpr size_t kEndOffset = 24;
  uint64_t end = file.size();
  for (const uint64_t copy : {uint64_t{0}, storage::kRootSpacing}) {
    uint64_t named = 0;
    std::memcpy(&named, roots.data() + copy + kEndOffset, sizeof named);
    end = std::min(end, named);
  }
  std::vector<std::byte> tail(std::min(kTailBytes, end - std::min(end, storage::kDataStart)));
  tail.resize(file.read(end - tail.size(), tail));
  return std::to_string(crc32c(tail));
}

}  // namespace

class PinnedFiles::PinnedFile final : public File {
 public:
  PinnedFile(PinnedFiles& files, std::shared_ptr<File> file)
      : files_(files), file_(std::move(file)), absolute_path_(absolute(file_->path())) {}

  [[nodiscard]] size_t read(uint64_t offset, std::span<std::byte> into) const override {
    const size_t count = file_->read(offset, into);
    if (offset > 0) return count;
    if (const std::optional<std::string> root = files_.root_of(*file_, absolute_path_))
      std::memcpy(into.data(), root->data(), std::min<size_t>(count, storage::kDataStart));
    return count;
  }
  [[nodiscard]] bool is_replaced() const override {
    return !files_.is_pinned(absolute_path_) && file_->is_replaced();
  }

  [[nodiscard]] const std::string& path() const override { return file_->path(); }
  [[nodiscard]] uint64_t size() const override { return file_->size(); }
  void write(uint64_t offset, std::span<const std::byte> bytes) override { file_->write(offset, bytes); }
  void truncate(uint64_t size) override { file_->truncate(size); }
  void sync() override { file_->sync(); }
  [[nodiscard]] bool try_lock() override { return file_->try_lock(); }
  void unlock() override { file_->unlock(); }
  void publish(IfExists if_exists) override { file_->publish(if_exists); }

 private:
  PinnedFiles& files_;
  std::shared_ptr<File> file_;
  std::string absolute_path_;
};

void PinnedFiles::begin_noting() {
  const std::lock_guard lock(mutex_);
  mode_ = Mode::Noting;
}

PinnedFiles::Seen PinnedFiles::noted() {
  const std::lock_guard lock(mutex_);
  return seen_;
}

void PinnedFiles::end_noting() {
  const std::lock_guard lock(mutex_);
  mode_ = Mode::Plain;
  seen_ = {};
}

std::string PinnedFiles::replaced_among(const Roots& roots) {
  const std::lock_guard lock(mutex_);
  for (const auto& [path, opened] : opened_) {
    if (const std::shared_ptr<File> file = opened.lock(); file && roots.contains(path) && file->is_replaced())
      return path;
  }
  return "";
}

void PinnedFiles::hold_to(const Roots& roots) {
  const std::lock_guard lock(mutex_);
  mode_ = Mode::Held;
  for (const auto& [path, root] : roots) seen_.roots[path] = root;
}

bool PinnedFiles::is_pinned(const std::string& absolute_path) {
  const std::lock_guard lock(mutex_);
  return seen_.roots.contains(absolute_path);
}

std::optional<std::string> PinnedFiles::root_of(const File& file, const std::string& absolute_path) {
  const std::lock_guard lock(mutex_);
  if (const auto found = seen_.roots.find(absolute_path); found != seen_.roots.end()) return found->second;
  if (mode_ != Mode::Noting) return std::nullopt;
  std::string root(storage::kDataStart, '\0');
  root.resize(file.read(0, std::as_writable_bytes(std::span(root))));
  if (root.size() == storage::kDataStart && storage::starts_as_table(root))
    return seen_.roots[absolute_path] = root + tail_checksum(file, root);
  seen_.obstacle = fmt::format("reads {}, which is no btx or ctx", file.path());
  return std::nullopt;
}

FileSystem& PinnedFiles::for_writing(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (mode_ == Mode::Held) fail("a part of a plan cannot write {}", path);
  if (mode_ == Mode::Noting) seen_ = {.obstacle = "writes " + path};
  mode_ = Mode::Plain;
  return local_file_system();
}

std::shared_ptr<File> PinnedFiles::open(const std::string& path, Access access) {
  if (access != Access::Read) return for_writing(path).open(path, access);
  if (mode_ == Mode::Held && !is_pinned(absolute(path))) fail("{} is not among the files of this plan", path);
  std::shared_ptr<File> file = local_file_system().open(path, access);
  // This notes also a file that is never read from its start.
  const std::optional<std::string> root = root_of(*file, absolute(path));
  if (mode_ == Mode::Held && root && root->substr(storage::kDataStart) != tail_checksum(*file, *root))
    throw Error(path + " has been replaced since this read was planned", "Load it again.");
  const std::lock_guard lock(mutex_);
  std::erase_if(opened_, [](const auto& entry) { return entry.second.expired(); });
  opened_.emplace(absolute(path), file);
  if (mode_ == Mode::Noting) seen_.files.push_back(file);
  return std::make_shared<PinnedFile>(*this, std::move(file));
}

std::shared_ptr<File> PinnedFiles::stage(const std::string& path) { return for_writing(path).stage(path); }

std::shared_ptr<File> PinnedFiles::temporary(const std::string& folder) {
  return local_file_system().temporary(folder);
}

bool PinnedFiles::exists(const std::string& path) {
  return mode_ == Mode::Held ? is_pinned(absolute(path)) : local_file_system().exists(path);
}

void PinnedFiles::remove(const std::string& path) {
  if (mode_ != Mode::Held) for_writing(path).remove(path);
}

void PinnedFiles::link(const std::string& path, const std::string& name) {
  for_writing(name).link(path, name);
}

}  // namespace spl::parts
