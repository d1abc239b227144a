#include "storage/root.h"

#include <array>
#include <optional>

#include "base/checksum.h"

namespace spl::storage {
namespace {

// The first and last bytes show a transfer that has treated the file as text.
constexpr std::array<char, 8> kMagic = {'\x89', 'E', 'S', 'P', 'L', 'T', '\r', '\n'};
constexpr uint32_t kVersion = 1;

struct Slot {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t checksum;  // Of the whole slot, with this field zero.
  Root root;

  [[nodiscard]] Bytes bytes() const { return std::as_bytes(std::span(this, 1)); }
  [[nodiscard]] uint32_t true_checksum() const { return crc32c(Slot{magic, version, 0, root}.bytes()); }
};
static_assert(sizeof(Slot) == 48);

[[noreturn]] void fail_foreign(const std::string& path, std::string_view start) {
  if (start.empty()) throw Error(fmt::format("{} is empty, so it is not a btx or ctx file", path));
  if (start.starts_with("rqtbx")) {
    throw Error(fmt::format("{} was written by esProc, so it can only be read from start to end", path),
                "Copy it with spl convert, and use the copy.");
  }
  if (start.starts_with("rqdw")) {
    throw Error(fmt::format("{} was written by esProc, whose ctx layout Esplanade does not read", path),
                "Export it from esProc as a btx. docs/from-esproc.md has the script.");
  }
  throw Error(fmt::format("{} is not a btx or ctx file of Esplanade's", path),
              "If it holds text, read it with import or cursor, without @b.");
}

}  // namespace

bool starts_as_table(std::string_view start) { return start.starts_with({kMagic.data(), kMagic.size()}); }

FoundRoot read_root(const StoredFile& file) {
  std::array<char, kRootSpacing + sizeof(Slot)> start{};
  const size_t size = file.file->read(0, std::as_writable_bytes(std::span(start)));
  std::optional<FoundRoot> best;
  size_t ours = 0;
  size_t newer = 0;
  for (size_t index = 0; index < 2; ++index) {
    Slot slot{};
    std::memcpy(&slot, &start[index * kRootSpacing], sizeof slot);
    if (slot.magic != kMagic) continue;
    ++ours;
    newer += slot.version > kVersion ? 1 : 0;
    if (slot.checksum != slot.true_checksum()) continue;
    if (slot.version != kVersion) file.fail_newer();
    if (!best || slot.root.sequence > best->root.sequence) best = {slot.root, index};
  }
  if (best) return *best;
  if (ours == 0) fail_foreign(file.file->path(), {start.data(), size});
  if (newer == ours) file.fail_newer();
  file.fail_damaged(size < start.size() ? "it has been cut short"
                                        : "both copies of its root fail their checksums");
}

std::optional<size_t> damaged_root(const StoredFile& file) {
  for (size_t index = 0; index < 2; ++index) {
    Slot slot{};
    const size_t size = file.file->read(index * kRootSpacing, std::as_writable_bytes(std::span(&slot, 1)));
    if (size < sizeof slot || slot.checksum != slot.true_checksum()) return index;
  }
  return std::nullopt;
}

void write_roots(File& file, const Root& root, size_t good_slot, bool syncs) {
  Slot stored{kMagic, kVersion, 0, root};
  stored.checksum = stored.true_checksum();
  for (const size_t slot : {1 - good_slot, good_slot}) {
    file.write(slot * kRootSpacing, stored.bytes());
    if (syncs) file.sync();
  }
}

}  // namespace spl::storage
