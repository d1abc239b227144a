// An xlsx workbook. Its parts stay packed until they are wanted, and those that are not changed are saved as
// they were.
#pragma once

#include "base/services.h"
#include "connectors/xlsx/cells.h"
#include "connectors/xlsx/sheet.h"

namespace spl {

using CellValues = Vector<Value>;

// Throws if `path` is named as a workbook of the older, binary kind.
void require_not_xls(const std::string& path);

class Workbook : public std::enable_shared_from_this<Workbook> {
 public:
  // Reads the file.
  static std::shared_ptr<Workbook> open(Services& services, const std::string& path);
  // With no sheets. `path` is for messages.
  static std::shared_ptr<Workbook> create(Services& services, const std::string& path);
  Workbook(Services& services, std::string path, Vector<char> bytes);

  [[nodiscard]] Services& services() const { return services_; }

  // Sheets count from 0, and rows from 1.
  [[nodiscard]] size_t size() const { return sheets_.size(); }
  [[nodiscard]] std::string name(size_t sheet) const {
    return sheets_[sheet].entry.attribute("name").value();
  }
  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;
  [[nodiscard]] std::string place(size_t sheet) const;
  // False for a sheet that is one chart.
  [[nodiscard]] bool has_cells(size_t sheet) const {
    return sheets_[sheet].part.find("chartsheets/") == std::string::npos;
  }

  // Gives the next row that holds a value, up to its last, and returns its number. Zero after the last.
  using Rows = std::function<uint32_t(CellValues&)>;
  // With `stays`, the sheet is kept in memory, which makes later reads quick.
  Rows read(size_t sheet, uint32_t first_row, bool stays = false);
  bool has_values(size_t sheet);
  // The last row and the last column that hold a value.
  SheetCell extent(size_t sheet);

  // Writes cells of one row. If it is new, it takes the styles of row `model`.
  void write(size_t sheet, SheetCell first, std::span<const Value> values, uint32_t model = 0);
  uint32_t last_filled_row(size_t sheet) { return loaded(sheet).last_filled_row(); }
  void clear(size_t sheet);
  // References to the rows below follow them.
  void insert_rows(size_t sheet, uint32_t after, uint32_t count);

  // These two give the new sheet. A copy lacks pictures, charts, notes and tables.
  size_t add(const std::string& name);
  size_t copy(size_t sheet, const std::string& name);
  void rename(size_t sheet, const std::string& name);
  void remove(size_t sheet);

  // The file changes only if all goes well.
  void save(const std::string& path);

 private:
  struct Listed {
    pugi::xml_node entry;
    std::string part;
    std::shared_ptr<Sheet> sheet;  // Null until it is loaded.
  };

  pugi::xml_node part(const std::string& name);
  [[nodiscard]] std::string target_of(pugi::xml_node link) const;
  std::string linked_part(std::string_view kind) const;
  std::string link(const std::string& name, const std::string& kind);
  void unlink(const std::string& name);
  Sheet& loaded(size_t sheet);
  size_t add(const std::string& name, const Vector<char>& text);
  void require_new_name(const std::string& name) const;
  void change_references(const std::function<ReferenceChange(const std::string& own_sheet)>& change_in);
  void read_cells(pugi::xml_node row, const std::string& place, CellValues& values);

  Services& services_;
  std::string path_;
  std::shared_ptr<ZipArchive> archive_;
  std::vector<std::string> packed_;  // The names of the parts that it still has.
  std::map<std::string, pugi::xml_document> parsed_;
  std::string folder_;  // Of the main part.
  pugi::xml_node main_;
  pugi::xml_node links_;
  std::optional<CellCodec> codec_;
  std::vector<Listed> sheets_;
  bool is_changed_ = false;
  bool has_stale_formulas_ = false;
};

}  // namespace spl
