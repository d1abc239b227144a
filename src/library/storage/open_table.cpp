#include "library/storage/open_table.h"

#include <filesystem>

#include "storage/changes/in_memory.h"

namespace spl {
namespace {

std::string canonical(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal().string();
}

bool has_file(const TableFile& table, const std::shared_ptr<const void>& file) {
  return std::ranges::count(table.identities(), file) > 0;
}

}  // namespace

Ref<OpenTable> OpenTable::open(Workspace& workspace, const Ref<FileGroup>& files) {
  std::vector<std::shared_ptr<TableFile>> zones;
  for (const std::string& path : paths_of(*files)) {
    const std::shared_ptr<TableFile> created = workspace.state<NewTables>().find(path);
    zones.push_back(created ? created : TableFile::open(workspace.services, path));
  }
  const std::shared_ptr<TableFile> table = zones.size() == 1 ? zones[0] : TableFile::group(zones);
  return make<OpenTable>(files, table, table);
}

Ref<OpenTable> OpenTable::create(Workspace& workspace, const Ref<FileGroup>& files,
                                 const TableDefinition& definition, bool replaces) {
  auto& new_tables = workspace.state<NewTables>();
  const std::vector<std::string> paths = paths_of(*files);
  std::vector<std::shared_ptr<TableFile>> zones;
  for (const std::string& path : paths) {
    if (!replaces && new_tables.find(path)) TableFile::fail_exists(path);
    zones.push_back(TableFile::create(workspace.services, path, definition,
                                      replaces ? File::IfExists::Replace : File::IfExists::Fail));
  }
  const std::shared_ptr<TableFile> table = zones.size() == 1 ? zones[0] : TableFile::group(zones);
  new_tables.add(paths, zones, table);
  return make<OpenTable>(files, table, table);
}

std::shared_ptr<const Snapshot> OpenTable::snapshot(Services& services, storage::SharedKeys rule) {
  Snapshots stored = table->zones();
  if (stored == shown_ && rule == rule_) return snapshot_;
  Snapshots zones = stored;
  for (const Changes& changes : in_memory_) {
    if (changes.mode == Changes::Mode::Merge) {
      zones.push_back(storage::rows_in_memory(zones[0], changes, path, services));
    } else {
      zones = {storage::changed_in_memory(storage::merged(zones, rule), changes, path, services)};
    }
  }
  snapshot_ = storage::merged(std::move(zones), rule);
  shown_ = std::move(stored);
  rule_ = rule;
  return snapshot_;
}

void NewTables::add(const std::vector<std::string>& paths,
                    const std::vector<std::shared_ptr<TableFile>>& zones,
                    const std::shared_ptr<TableFile>& table) {
  for (const std::string& path : paths) {
    if (const auto old = tables_.find(canonical(path)); old != tables_.end())
      forget(std::shared_ptr(old->second.whole), true);
  }
  for (size_t i = 0; i < paths.size(); ++i) tables_[canonical(paths[i])] = {zones[i], table};
}

std::shared_ptr<TableFile> NewTables::find(const std::string& path) const {
  const auto found = tables_.empty() ? tables_.end() : tables_.find(canonical(path));
  if (found == tables_.end()) return nullptr;
  ++times_found;
  return found->second.zone;
}

std::vector<std::shared_ptr<TableFile>> NewTables::wholes_of(const OpenTable& table) const {
  std::vector<std::shared_ptr<TableFile>> wholes;
  for (const auto& [path, entry] : tables_) {
    if (has_file(*table.root, entry.zone->identities()[0]) && std::ranges::count(wholes, entry.whole) == 0)
      wholes.push_back(entry.whole);
  }
  return wholes;
}

void NewTables::forget(const std::shared_ptr<TableFile>& whole, bool discards) {
  for (const std::shared_ptr<const void>& file : whole->identities()) {
    if (discards) discarded_.push_back(file);
  }
  std::erase_if(tables_, [&](const auto& entry) { return entry.second.whole == whole; });
}

void NewTables::require_kept(const OpenTable& table) const {
  if (std::ranges::any_of(discarded_, [&](const auto& file) { return has_file(*table.root, file.lock()); })) {
    throw Error(
        fmt::format("the new table {} was discarded, after a write to it failed or it was created again",
                    table.path),
        "Create it again.");
  }
}

void NewTables::publish(const OpenTable& table) {
  require_kept(table);
  for (const std::shared_ptr<TableFile>& whole : wholes_of(table)) {
    whole->publish();
    forget(whole, false);
  }
}

void NewTables::discard(const OpenTable& table) {
  for (const std::shared_ptr<TableFile>& whole : wholes_of(table)) forget(whole, true);
}

void NewTables::finish() {
  for (const auto& [path, entry] : std::exchange(tables_, {})) entry.whole->publish();
}

}  // namespace spl
