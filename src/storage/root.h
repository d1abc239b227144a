// The two copies of the root, at the start of a file. The valid one with the higher sequence is the last
// commit.
#pragma once

#include <optional>

#include "storage/stored_file.h"

namespace spl::storage {

// Each copy has a page to itself, so that no torn write can reach anything else.
inline constexpr uint64_t kRootSpacing = 4096;
inline constexpr uint64_t kDataStart = 2 * kRootSpacing;

struct Root {
  uint64_t sequence;
  uint64_t end;
  Extent catalog;

  bool operator==(const Root&) const = default;
};

struct FoundRoot {
  Root root;
  size_t slot;
};

// Whether a file that starts with these bytes claims to be a btx or ctx of ours.
bool starts_as_table(std::string_view start);
// A file that is foreign, newer or damaged is an Error.
FoundRoot read_root(const StoredFile& file);
// The copy that is not valid, if one is not.
std::optional<size_t> damaged_root(const StoredFile& file);
// The copy that is known to be good goes last, so that one always is.
void write_roots(File& file, const Root& root, size_t good_slot, bool syncs);

}  // namespace spl::storage
