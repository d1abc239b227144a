// The names of files, and the folders that hold them: listing, moving, copying and deleting.
#include <fnmatch.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "expr/adapters.h"
#include "expr/sequence_operators.h"
#include "library/files/copies.h"
#include "library/files/file_handle.h"
#include "storage/root.h"
#include "storage/zones/moving.h"

namespace spl {
namespace {

namespace fs = std::filesystem;

fs::path whole_path(const fs::path& path) {
  std::error_code unknown;
  const fs::path whole = fs::absolute(path.empty() ? "." : path, unknown).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

fs::path path_in(const Arguments& in, size_t index) {
  return in.frame.workspace().path_of(require_text(in[index]));
}

bool is_folder(const fs::path& path) {
  std::error_code unknown;  // A broken link counts as a file.
  return fs::is_directory(path, unknown);
}

bool is_there(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(path, unknown));
}

// The names come from scripts written on any system, so either slash parts folders.
Value part_of_name(const Arguments& in) {
  if (in[0].is_null() && !in.has('s')) return {};
  const Workspace& workspace = in.frame.workspace();
  const std::string_view path = in.has('s') ? in.frame.environment.host().name() : require_text(in[0]);
  if (in.has('p')) {
    const bool is_whole = in.has('s') || path.starts_with('/') || (path.size() > 1 && path[1] == ':');
    if (is_whole) return Value(in.has('s') ? whole_path(path).string() : path);
    return Value(whole_path(path.empty() ? workspace.main_path : workspace.path_of(path)).string());
  }
  const size_t start = path.find_last_of("/\\") + 1;
  const std::string_view name = path.substr(start);
  const size_t dot = name.rfind('.');
  if (in.has('d')) return start > 0 ? Value(path.substr(0, std::max<size_t>(start - 1, 1))) : Value();
  if (in.has('e')) return dot != std::string_view::npos ? Value(name.substr(dot + 1)) : Value();
  return Value(in.has('n') ? name.substr(0, dot) : name);
}

Value name_of_file(const Arguments& in) {
  Workspace& workspace = in.frame.workspace();
  const std::string& own = require_file(in[0]).path;
  const FileCopies::Copy* copy = workspace.state<FileCopies>().find(own);
  if (copy != nullptr && copy->headers) return Value(copy->origin);
  const fs::path path = whole_path(copy != nullptr ? copy->origin : own);
  const fs::path relative = path.lexically_relative(whole_path(workspace.main_path));
  return Value((in.has('p') || relative.empty() || *relative.begin() == ".." ? path : relative).string());
}

bool delete_path(Services& services, const fs::path& path) {
  if (!is_there(path)) return false;
  std::error_code failure;
  if (!fs::is_directory(fs::symlink_status(path, failure))) {
    services.files.remove(path.string());
  } else if (!fs::remove(path, failure) && failure != std::errc::directory_not_empty) {
    fail("cannot delete {}: {}", path.string(), failure.message());
  }
  return !failure;
}

bool move_path(const Arguments& in, const fs::path& from, const fs::path& to) {
  std::error_code failure;
  if (!is_there(from) || (is_there(to) && (!in.has('y') || fs::equivalent(from, to, failure)))) return false;
  failure.clear();
  if (!in.has('c')) fs::rename(from, to, failure);
  if (failure && failure != std::errc::cross_device_link)
    fail("cannot move {} to {}: {}", from.string(), to.string(), failure.message());
  if (in.has('c') || failure) {
    Services& services = in.frame.services();
    copy_file(services, from.string(), to.string(),
              in.has('y') ? File::IfExists::Replace : File::IfExists::Fail);
    if (!in.has('c')) services.files.remove(from.string());
  }
  return true;
}

bool is_stored_table(const std::string& path) {
  std::array<char, 16> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return storage::starts_as_table({start.data(), start.size()});
}

bool is_rename_of_table(const storage::ZoneMove& move) {
  struct stat from{};
  struct stat folder{};
  std::error_code ignored;
  return stat(move.from.c_str(), &from) == 0 &&
         stat(whole_path(move.to).parent_path().c_str(), &folder) == 0 && from.st_dev == folder.st_dev &&
         !fs::equivalent(move.from, move.to, ignored) && is_stored_table(move.from) &&
         (!is_there(move.to) || is_stored_table(move.to));
}

Value move_file(const Arguments& in) {
  const auto slot = [&](size_t item, size_t index) {
    const Node* node = in.call.slot(0, item, index);
    return node != nullptr ? in[std::ranges::find(in.call.slots(), node) - in.call.slots().begin()] : Value();
  };
  Workspace& workspace = in.frame.workspace();
  const auto* handle = in[0].as_object<FileHandle>();
  const fs::path from = handle != nullptr ? fs::path(handle->path) : path_in(in, 0);
  std::optional<fs::path> to;
  // A path that turns out to be null must not delete the file.
  if (in.call.argument(1) != nullptr) {
    const Value target = slot(1, 0);
    std::string name(require_text(target));
    std::ranges::replace(name, '\\', '/');
    to = workspace.path_of(name);
    if (!in.has('p')) to = from.parent_path() / name;
    if (is_folder(*to) && !is_folder(from)) *to /= from.filename();
  } else if (in.has('c')) {
    fail("movefile@c needs a path to copy to");
  }
  const Column zones = slot(0, 1).is_null() ? Column::constant({}, 1) : members_of(slot(0, 1));
  std::vector<storage::ZoneMove> moves;
  for (size_t i = 0; i < zones.size(); ++i) {
    const std::string prefix = slot(0, 1).is_null() ? "" : fmt::format("{}.", zones.get(i).to_long());
    const auto zoned = [&](fs::path path) {
      return path.replace_filename(prefix + path.filename().string());
    };
    moves.push_back({zoned(from), to ? zoned(*to) : ""});
  }
  if (to && !in.has('c') && !slot(0, 1).is_null() && std::ranges::all_of(moves, is_rename_of_table))
    return Value(storage::move_zones(workspace.services, moves, in.has('y')));
  bool all = true;
  for (const storage::ZoneMove& move : moves)
    all = (to ? move_path(in, move.from, move.to) : delete_path(workspace.services, move.from)) && all;
  return Value(all);
}

Value list_folder(const Arguments& in) {
  const fs::path pattern = in[0].is_null() ? fs::path(in.frame.workspace().path_of("*")) : path_in(in, 0);
  const fs::path folder = whole_path(is_folder(pattern) ? pattern : pattern.parent_path());
  std::string wanted;  // Only * and ? are wild.
  for (const char letter : is_folder(pattern) ? "*" : pattern.filename().string())
    wanted += letter == '[' ? std::string("[[]") : std::string(1, letter);
  std::vector<std::string> names;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder, failure); !failure && entry != fs::end(entry);
       entry.increment(failure)) {
    in.frame.services().cancel.check();
    if (!in.has('s')) entry.disable_recursion_pending();
    const std::string name = entry->path().filename().string();
    if (is_folder(entry->path()) == in.has('d') &&
        fnmatch(wanted.c_str(), name.c_str(), in.has('c') ? FNM_CASEFOLD : 0) == 0) {
      names.push_back(in.has('p') ? entry->path().string() : name);
    }
  }
  if (failure) fail("cannot list {}: {}", folder.string(), failure.message());
  std::ranges::sort(names);
  Column members;
  for (const std::string& name : names) members.push_back(Value(name));
  return sequence_of(std::move(members));
}

Value directory(const Arguments& in) {
  if (!in.has('m') && !in.has('r')) return list_folder(in);
  const fs::path path = path_in(in, 0);
  if (in.has('r')) return Value(is_folder(path) && delete_path(in.frame.services(), path));
  std::error_code failure;
  const bool is_new = fs::create_directories(whole_path(path), failure);
  if (failure) fail("cannot make the folder {}: {}", path.string(), failure.message());
  return Value(is_new);
}

}  // namespace

void add_paths(Library& library) {
  library.add(scalar({.name = "filename",
                      .params = "path",
                      .options = {{'e', "Only the extension."},
                                  {'n', "The name without its extension."},
                                  {'d', "The folder."},
                                  {'p', "The whole path, from the main path."},
                                  {'s', "Of the script that is running."}},
                      .doc = "The last part of a path.",
                      .example = {R"(=filename@n("2031/sales.csv"))", R"("sales")"}},
                     part_of_name));
  library.add(scalar({.receiver = "f",
                      .name = "name",
                      .options = {{'p', "The whole path."}},
                      .doc = "The file's path from the main path, or its whole path if it lies elsewhere.",
                      .example = {R"(=file("in/a.txt").name())", R"("in/a.txt")"}},
                     name_of_file));
  library.add(scalar(
      {.name = "movefile",
       .params = "name:z,path",
       .required = 1,
       .options = {{'c', "Copy it."},
                   {'y', "Replace a file that is at the path."},
                   {'p', "A relative path starts from the main path, and not from the file's folder."}},
       .doc = "Moves a file, or with no path deletes it; z gives the zones of a file group, which arrive all "
              "at once within one file system. False if the "
              "file is not there, or the path is taken.",
       .example = {">file(\"a.txt\").write(1),movefile(\"a.txt\",\"b.txt\")\n=directory(\"*.txt\")",
                   R"(["b.txt"])"},
       .effects = kWrites},
      move_file));
  library.add(scalar(
      {.name = "directory",
       .params = "pattern",
       .options = {{'d', "List folders, not files."},
                   {'p', "Give whole paths."},
                   {'c', "Ignore case."},
                   {'s', "Look in the folders below too."},
                   {'m', "Make this folder. False if it is there."},
                   {'r', "Delete this folder. False unless it is empty."}},
       .doc = "The names that match, sorted. * and ? may stand in the last part of the path.",
       .example = {">file(\"b.csv\").write(1),file(\"a.csv\").write(1),file(\"c.txt\").write(1)\n=directory("
                   "\"*.csv\")",
                   R"(["a.csv","b.csv"])"},
       .effects = kWrites},
      directory));
}

}  // namespace spl
