// An open composite table, and the new ones that their session has yet to close.
#pragma once

#include "expr/workspace.h"
#include "library/storage/file_group.h"
#include "storage/table_file.h"
#include "storage/views/merged.h"

namespace spl {

class OpenTable final : public Object {
 public:
  // `root` is the file's own table, which `table` is or is attached to.
  OpenTable(Ref<FileGroup> files, std::shared_ptr<TableFile> root, std::shared_ptr<TableFile> table)
      : files(std::move(files)), path(this->files->path), root(std::move(root)), table(std::move(table)) {}

  // It may be a new table of this session's.
  static Ref<OpenTable> open(Workspace& workspace, const Ref<FileGroup>& files);
  static Ref<OpenTable> create(Workspace& workspace, const Ref<FileGroup>& files,
                               const TableDefinition& definition, bool replaces);

  [[nodiscard]] std::string describe() const override { return "composite table " + path; }
  [[nodiscard]] std::string_view receiver() const override { return "ctx"; }

  // The last commit, and then what is kept in memory.
  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot(
      Services& services, storage::SharedKeys rule = storage::SharedKeys::KeepAll);

  // Its own, among those of its file.
  [[nodiscard]] TableContent& content_in(FileContent& all) const {
    return *std::ranges::find(all, table->attached_name().value_or(""), &TableContent::name);
  }

  // Changes that only this handle sees, until it is closed. Merged rows act as one more zone.
  void keep_in_memory(Changes changes) {
    in_memory_.push_back(std::move(changes));
    shown_.clear();
  }
  void forget_memory() {
    in_memory_.clear();
    shown_.clear();
  }
  [[nodiscard]] const std::vector<Changes>& in_memory() const { return in_memory_; }

  const Ref<FileGroup> files;
  const std::string path;
  const std::shared_ptr<TableFile> root;
  const std::shared_ptr<TableFile> table;

 private:
  std::vector<Changes> in_memory_;
  // Merging zones takes time, so the last result is kept, with the zones that it shows.
  Snapshots shown_;
  storage::SharedKeys rule_ = storage::SharedKeys::KeepAll;
  std::shared_ptr<const Snapshot> snapshot_;
};

// A new table appears when it is closed, or when its script ends well. Until then only its session sees it.
class NewTables final : public Workspace::State {
 public:
  // `table` is the lone one of `zones`, or their group.
  void add(const std::vector<std::string>& paths, const std::vector<std::shared_ptr<TableFile>>& zones,
           const std::shared_ptr<TableFile>& table);
  // The table of one file. Null if there is no new one at that path.
  [[nodiscard]] std::shared_ptr<TableFile> find(const std::string& path) const;
  // With the other zones that it was created with.
  void publish(const OpenTable& table);
  // After a failed write. It throws from then on if it is closed or written.
  void discard(const OpenTable& table);
  void require_kept(const OpenTable& table) const;
  void finish() override;

  mutable size_t times_found = 0;  // By find().

 private:
  struct Entry {
    std::shared_ptr<TableFile> zone;
    std::shared_ptr<TableFile> whole;
  };

  // Those that have a file in common with it.
  [[nodiscard]] std::vector<std::shared_ptr<TableFile>> wholes_of(const OpenTable& table) const;
  void forget(const std::shared_ptr<TableFile>& whole, bool discards);

  std::map<std::string, Entry> tables_;
  std::vector<std::weak_ptr<const void>> discarded_;  // Their files.
};

}  // namespace spl
