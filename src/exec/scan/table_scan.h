// Reading a stored table: which columns, which rows, and the filters that run before the rest is decoded.
#pragma once

#include "exec/feed.h"
#include "storage/table_file.h"

namespace spl {

// Every name that a scan of a table can read: its own fields, then its parent's, then its attached tables,
// each of which reads as a list of records.
struct StoredFields {
  enum class Home : uint8_t { Own, Parent, Child };

  StoredFields(std::shared_ptr<const Snapshot> snapshot, const std::vector<std::string>& children);
  [[nodiscard]] Home home(size_t field) const {
    return field < own_count                          ? Home::Own
           : field < own_count + parent_fields.size() ? Home::Parent
                                                      : Home::Child;
  }

  // Its number in its own table. Requires: it is no attached table.
  [[nodiscard]] size_t column(size_t field) const {
    return field < own_count ? field : parent_fields[field - own_count];
  }

  std::shared_ptr<const Snapshot> snapshot;
  Ref<Schema> schema;
  size_t own_count;
  std::vector<size_t> parent_fields;  // Their numbers in the parent.
  std::vector<size_t> key;            // The fields by which the rows rise.
  std::vector<size_t> defaults;       // What a cursor with no list of columns gives.
};

struct ScanFilter {
  enum class Kind : uint8_t {
    Condition,
    Key,        // K:T
    AbsentKey,  // K:T:null
    Position,   // K:T:#
  };

  [[nodiscard]] bool replaces_field() const { return kind == Kind::Key || kind == Kind::Position; }

  Kind kind;
  Filter filter;  // For the other kinds than Condition, the node is K.
  size_t field = 0;
  Value table;
};

struct ScanPlan {
  std::shared_ptr<const StoredFields> fields;
  std::vector<size_t> outputs;
  std::vector<ScanFilter> filters;
};

// Splits a condition at each `&&`, so that each part's columns are read only for the rows that are left.
void add_conditions(std::vector<ScanFilter>& filters, const Filter& filter);

std::shared_ptr<Feed> scan_feed(Workspace& workspace, ScanPlan plan);
// The stored rows that such a feed covers, before any filter. Nothing for any other feed.
std::optional<uint64_t> scanned_rows(const Feed& feed);

}  // namespace spl
