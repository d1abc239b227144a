#include "connectors/xlsx/workbook.h"

#include <filesystem>

#include "base/error.h"
#include "base/utf8.h"
#include "data/text_scanner.h"

namespace spl {
namespace {

constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org/";
const char* const kTypes = "[Content_Types].xml";

Vector<char> bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

Vector<char> whole(const ZipArchive::Stream& stream) {
  Vector<char> bytes;
  while (stream(bytes)) {
  }
  return bytes;
}

std::string main_element(std::string_view name, std::string_view inside) {
  return fmt::format(R"(<{0} xmlns="{1}spreadsheetml/2006/main">{2}</{0}>)", name, kSchemas, inside);
}

pugi::xml_node link_of_kind(pugi::xml_node links, std::string_view kind) {
  return links.find_child(
      [&](pugi::xml_node link) { return std::string_view(link.attribute("Type").value()).ends_with(kind); });
}

}  // namespace

void require_not_xls(const std::string& path) {
  if (equal_ignoring_case(std::filesystem::path(path).extension().native(), ".xls"))
    throw Error(fmt::format("{} is named as an .xls workbook, which Esplanade does not read or write", path),
                "Use .xlsx.");
}

std::shared_ptr<Workbook> Workbook::open(Services& services, const std::string& path) {
  require_not_xls(path);
  const std::shared_ptr<File> file = services.files.open(path, FileSystem::Access::Read);
  Vector<char> bytes(file->size());
  bytes.resize(file->read(0, std::as_writable_bytes(std::span(bytes))));
  services.counters.bytes_read += bytes.size();
  if (std::string_view(bytes.data(), bytes.size()).starts_with("\xD0\xCF\x11\xE0"))
    throw Error(fmt::format("{} is an .xls workbook, or has a password", path),
                "Save it as .xlsx, with no password.");
  return std::make_shared<Workbook>(services, path, std::move(bytes));
}

std::shared_ptr<Workbook> Workbook::create(Services& services, const std::string& path) {
  require_not_xls(path);
  const auto links = [](std::string_view inside) {
    return bytes_of(fmt::format(R"(<Relationships xmlns="{}package/2006/relationships">{}</Relationships>)",
                                kSchemas, inside));
  };
  const std::string types = fmt::format(
      R"(<Types xmlns="{0}package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>)"
      R"(<Default Extension="rels" ContentType="{1}package.relationships+xml"/>)"
      R"(<Override PartName="/xl/workbook.xml" ContentType="{1}officedocument.spreadsheetml.sheet.main+xml"/></Types>)",
      kSchemas, "application/vnd.openxmlformats-");
  const std::string start = fmt::format(
      R"(<Relationship Id="rId1" Type="{}officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/>)",
      kSchemas);
  return std::make_shared<Workbook>(
      services, path,
      zipped({{kTypes, bytes_of(types)},
              {"_rels/.rels", links(start)},
              {"xl/_rels/workbook.xml.rels", links("")},
              {"xl/workbook.xml", bytes_of(main_element("workbook", "<sheets/>"))}}));
}

Workbook::Workbook(Services& services, std::string path, Vector<char> bytes)
    : services_(services),
      path_(std::move(path)),
      archive_(std::make_shared<ZipArchive>(path_, std::move(bytes))),
      packed_(archive_->entries()) {
  const std::filesystem::path main = target_of(link_of_kind(part("_rels/.rels"), "/officeDocument"));
  folder_ = main.parent_path();
  main_ = part(main);
  if (main_.child("sheets").empty()) fail("{} is no workbook", path_);
  links_ = part(main.parent_path() / "_rels" / (main.filename().string() + ".rels"));
  for (const pugi::xml_node entry : main_.child("sheets").children("sheet")) {
    const char* id = entry.select_node("@*[local-name()='id']").attribute().value();
    sheets_.push_back({entry, target_of(links_.find_child_by_attribute("Id", id))});
  }
  std::string styles = linked_part("/styles");
  if (styles.empty()) {
    link(styles = std::filesystem::path(folder_) / "styles.xml", "styles");
    parse_xml(
        parsed_[styles],
        main_element(
            "styleSheet",
            R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">)"
            R"(<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
            R"(<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>)"
            R"(<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>)"
            R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)"),
        path_);
  }
  const std::string texts = linked_part("/sharedStrings");
  codec_.emplace(texts.empty() ? pugi::xml_node() : part(texts), part(styles),
                 main_.child("workbookPr").attribute("date1904").as_bool());
  parsed_.erase(texts);
  has_stale_formulas_ = main_.child("calcPr").attribute("fullCalcOnLoad").as_bool();
}

pugi::xml_node Workbook::part(const std::string& name) {
  if (parsed_.contains(name)) return parsed_[name].document_element();
  const Vector<char> bytes = whole(archive_->open(name));
  return parse_xml(parsed_[name], {bytes.data(), bytes.size()}, fmt::format("{}, in {},", path_, name));
}

std::string Workbook::target_of(pugi::xml_node link) const {
  const std::string target = link.attribute("Target").value();
  return target.starts_with('/') ? target.substr(1)
                                 : (std::filesystem::path(folder_) / target).lexically_normal().string();
}

// Empty if there is none.
std::string Workbook::linked_part(std::string_view kind) const {
  std::string name = target_of(link_of_kind(links_, kind));
  const auto is_it = [&](const std::string& packed) { return equal_ignoring_case(packed, name); };
  return std::ranges::any_of(packed_, is_it) ? name : "";
}

// Returns the link's id.
std::string Workbook::link(const std::string& name, const std::string& kind) {
  unlink(name);
  std::string id = "rId1";
  for (int number = 2; !links_.find_child_by_attribute("Id", id.c_str()).empty(); ++number)
    id = fmt::format("rId{}", number);
  const pugi::xml_node link = links_.append_child("Relationship");
  attribute_of(link, "Id") = id.c_str();
  attribute_of(link, "Type") = fmt::format("{}officeDocument/2006/relationships/{}", kSchemas, kind).c_str();
  attribute_of(link, "Target") = std::filesystem::path(name).lexically_proximate(folder_).c_str();
  const pugi::xml_node type = part(kTypes).append_child("Override");
  attribute_of(type, "PartName") = ("/" + name).c_str();
  attribute_of(type, "ContentType") =
      fmt::format("application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml", kind).c_str();
  return id;
}

void Workbook::unlink(const std::string& name) {
  links_.remove_child(links_.find_child([&](pugi::xml_node link) { return target_of(link) == name; }));
  part(kTypes).remove_child(part(kTypes).find_child_by_attribute("PartName", ("/" + name).c_str()));
  const std::filesystem::path path = name;
  std::erase(packed_, name);
  std::erase(packed_, (path.parent_path() / "_rels" / path.filename()).string() + ".rels");
}

std::optional<size_t> Workbook::find(std::string_view name) const {
  for (size_t sheet = 0; sheet < size(); ++sheet) {
    if (equal_ignoring_case(this->name(sheet), name)) return sheet;
  }
  return std::nullopt;
}

std::string Workbook::place(size_t sheet) const { return fmt::format("{}, sheet {}", path_, name(sheet)); }

Sheet& Workbook::loaded(size_t sheet) {
  Listed& listed = sheets_[sheet];
  if (!listed.sheet) listed.sheet = std::make_shared<Sheet>(archive_->open(listed.part), place(sheet));
  return *listed.sheet;
}

void Workbook::read_cells(pugi::xml_node row, const std::string& place, CellValues& values) {
  for (const pugi::xml_node cell : row.children("c")) {
    const auto here = [&] { return fmt::format("{}, cell {}", place, cell.attribute("r").value()); };
    Value value;
    try {
      value = codec_->read(cell);
    } catch (const Error& error) {
      fail("{} is damaged: {}", here(), error.cause);
    }
    if (has_stale_formulas_ && !cell.child("f").empty()) {
      services_.warn(here() + ": formulas give the values that were last saved, which may be out of date");
      has_stale_formulas_ = false;
    }
    if (value.is_null()) continue;
    values.resize(column_of(cell));
    values.back() = std::move(value);
  }
}

Workbook::Rows Workbook::read(size_t sheet, uint32_t first_row, bool stays) {
  if (stays) loaded(sheet);
  const std::shared_ptr<Sheet> kept = sheets_[sheet].sheet;
  const auto scanner =
      kept ? nullptr : std::make_shared<SheetScanner>(archive_->open(sheets_[sheet].part), place(sheet));
  return [self = shared_from_this(), kept, scanner, first_row,
          place = place(sheet)](CellValues& values) mutable -> uint32_t {
    pugi::xml_document holder;
    values.clear();
    while (const pugi::xml_node row = kept ? kept->row_from(first_row, holder) : scanner->next()) {
      self->services_.cancel.check();
      const uint32_t number = row.attribute("r").as_uint();
      if (number < first_row) continue;
      first_row = number + 1;
      self->read_cells(row, place, values);
      if (!values.empty()) return number;
    }
    return 0;
  };
}

bool Workbook::has_values(size_t sheet) {
  const bool warns = std::exchange(has_stale_formulas_, false);  // No value is shown.
  CellValues row;
  const bool has_any = read(sheet, 1)(row) != 0;
  has_stale_formulas_ = warns;
  return has_any;
}

SheetCell Workbook::extent(size_t sheet) {
  const bool warns = std::exchange(has_stale_formulas_, false);  // No value is shown.
  SheetCell last;
  const Rows rows = read(sheet, 1);
  CellValues row;
  while (const uint32_t number = rows(row))
    last = {number, std::max(last.column, static_cast<uint32_t>(row.size()))};
  has_stale_formulas_ = warns;
  return last;
}

void Workbook::write(size_t sheet, SheetCell first, std::span<const Value> values, uint32_t model) {
  services_.cancel.check();
  is_changed_ = has_stale_formulas_ = true;
  loaded(sheet).change_cells(first, values.size(), model, [&](pugi::xml_node cell, size_t i) {
    try {
      codec_->write(cell, values[i]);
    } catch (const Error& error) {
      throw Error(fmt::format("{}, cell {}: {}", place(sheet), cell.attribute("r").value(), error.cause),
                  error.remedy);
    }
  });
}

void Workbook::clear(size_t sheet) {
  is_changed_ = has_stale_formulas_ = true;
  loaded(sheet).clear();
}

void Workbook::change_references(const std::function<ReferenceChange(const std::string&)>& change_in) {
  is_changed_ = true;
  for (size_t sheet = 0; sheet < size(); ++sheet) {
    if (has_cells(sheet)) loaded(sheet).change_references(change_in(name(sheet)));
  }
  change_formulas(main_.child("definedNames"), change_in(""));
  for (const std::string& name : packed_) {
    if (name.find("/charts/chart") != std::string::npos && name.ends_with(".xml"))
      change_formulas(part(name), change_in(""));
  }
}

void Workbook::insert_rows(size_t sheet, uint32_t after, uint32_t count) {
  loaded(sheet).make_room(after, count);
  change_references([&](const std::string& own) {
    return ReferenceChange{[&, own](const std::string& named, SheetCell& cell) {
      if (cell.row > after && equal_ignoring_case(named.empty() ? own : named, name(sheet)))
        cell.row = std::min(cell.row + count, kSheetRows);
    }};
  });
}

void Workbook::require_new_name(const std::string& name) const {
  constexpr size_t kLongest = 31;
  if (find(name)) fail("{} has a sheet named {} already", path_, name);
  if (name.empty() || utf8_length(name) > kLongest || name.find_first_of("[]:*?/\\") != std::string::npos ||
      name.front() == '\'' || name.back() == '\'' || escaped_cell_text(name) != name) {
    throw Error(fmt::format("a sheet cannot be named \"{}\"", name),
                "Use 1 to 31 characters, with none of []:*?/\\.");
  }
}

size_t Workbook::add(const std::string& name, const Vector<char>& text) {
  require_new_name(name);
  unsigned number = 1;
  for (const Listed& listed : sheets_)
    number = std::max(number, listed.entry.attribute("sheetId").as_uint() + 1);
  const auto part_name = [&] {
    return (std::filesystem::path(folder_) / fmt::format("worksheets/sheet{}.xml", number)).string();
  };
  while (std::ranges::count(packed_, part_name()) > 0) ++number;
  const auto stream = [&, is_given = false](Vector<char>& out) mutable {
    if (!is_given) out = text;
    return !std::exchange(is_given, true);
  };
  const auto sheet = std::make_shared<Sheet>(stream, fmt::format("{}, sheet {}", path_, name));
  const pugi::xml_node entry = main_.child("sheets").append_child("sheet");
  if (main_.attribute("xmlns:r").empty())
    attribute_of(main_, "xmlns:r") = fmt::format("{}officeDocument/2006/relationships", kSchemas).c_str();
  attribute_of(entry, "name") = name.c_str();
  attribute_of(entry, "sheetId") = number;
  attribute_of(entry, "r:id") = link(part_name(), "worksheet").c_str();
  sheets_.push_back({entry, part_name(), sheet});
  return size() - 1;
}

size_t Workbook::add(const std::string& name) {
  return add(name, bytes_of(main_element("worksheet", "<sheetData/>")));
}

size_t Workbook::copy(size_t sheet, const std::string& name) {
  const size_t added = add(name, loaded(sheet).text());
  pugi::xml_node root = loaded(added).frame.document_element();
  for (const pugi::xpath_node linking :
       root.select_nodes("*[descendant-or-self::*/@*[local-name()='id' and name()!='id']]")) {
    if (std::string_view(linking.node().name()) != "pageSetup")
      services_.warn(
          fmt::format("{}: the copy lacks its pictures, charts, links, notes and tables", place(sheet)));
    root.remove_child(linking.node());
  }
  root.child("sheetViews").first_child().remove_attribute("tabSelected");
  return added;
}

void Workbook::rename(size_t sheet, const std::string& name) {
  const std::string old = this->name(sheet);
  if (!equal_ignoring_case(old, name)) require_new_name(name);
  change_references([&](const std::string& /*own*/) {
    return ReferenceChange{
        .rename = [&](std::string& named) { named = equal_ignoring_case(named, old) ? name : named; }};
  });
  attribute_of(sheets_[sheet].entry, "name") = name.c_str();
}

void Workbook::remove(size_t sheet) {
  change_references([&](const std::string& /*own*/) {
    return ReferenceChange{
        .rename = [&](std::string& named) { named = equal_ignoring_case(named, name(sheet)) ? "" : named; }};
  });
  has_stale_formulas_ = true;
  // A name that belongs to a sheet gives its position.
  for (const pugi::xpath_node found : main_.select_nodes("definedNames/*[@localSheetId]")) {
    pugi::xml_attribute position = found.node().attribute("localSheetId");
    if (position.as_uint() == sheet) {
      found.node().parent().remove_child(found.node());
    } else if (position.as_uint() > sheet) {
      position = position.as_uint() - 1;
    }
  }
  if (main_.child("definedNames").first_child().empty()) main_.remove_child("definedNames");
  for (const char* position : {"activeTab", "firstSheet"})
    main_.child("bookViews").first_child().remove_attribute(position);
  unlink(sheets_[sheet].part);
  main_.child("sheets").remove_child(sheets_[sheet].entry);
  sheets_.erase(sheets_.begin() + static_cast<ptrdiff_t>(sheet));
}

void Workbook::save(const std::string& path) {
  require_not_xls(path);
  if (sheets_.empty()) add("Sheet1");
  if (is_changed_) {
    // The spreadsheet then works out every formula when it opens the file.
    if (const std::string order = linked_part("/calcChain"); !order.empty()) unlink(order);
    if (main_.child("calcPr").empty()) {
      const pugi::xpath_node before =
          main_.select_node("(sheets|functionGroups|externalReferences|definedNames)[last()]");
      main_.insert_child_after("calcPr", before.node());
    }
    attribute_of(main_.child("calcPr"), "fullCalcOnLoad") = 1;
  }
  std::map<std::string, Vector<char>> entries;
  for (const Listed& listed : sheets_) {
    if (listed.sheet) entries[listed.part] = listed.sheet->text();
  }
  for (const auto& [name, document] : parsed_) entries[name] = bytes_of(xml_text(document));
  for (const std::string& name : packed_) {
    const auto is_it = [&](const auto& entry) { return equal_ignoring_case(entry.first, name); };
    if (std::ranges::none_of(entries, is_it)) entries[name] = whole(archive_->open(name));
  }
  const Vector<char> bytes = zipped(entries);
  const std::shared_ptr<File> file = services_.files.stage(path);
  file->write(0, std::as_bytes(std::span(bytes)));
  file->publish(File::IfExists::Replace);
}

}  // namespace spl
