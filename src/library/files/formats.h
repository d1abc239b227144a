// Files that are read and written by their extension: for T, and for `from` and `into` in simple SQL.
#pragma once

#include "exec/cursor.h"
#include "library/files/file_handle.h"

namespace spl {

struct FormatOptions {
  std::string detail;  // A text file's separator, or a sheet's name or number. Empty for the usual.
  bool has_header = true;
  bool infers_from_all_rows = false;  // Of reading: types come from every row, and not from a sample.
  bool guesses = false;  // With that, for fetch_guessed_table() alone: a text file may be read only once.
  bool appends = false;  // Of writing: a file that exists must have the same fields.
};

// A relative name starts from the main path, and text is in the configured character set.
Ref<FileHandle> named_file(Workspace& workspace, std::string_view name);

// Every field of a file, folder or glob. Those that nothing names are left unread.
Ref<Cursor> open_by_extension(Workspace& workspace, const FileHandle& file, const FormatOptions& options);

// The rows of a btx that esProc wrote.
std::shared_ptr<Feed> esproc_btx_feed(Services& services, const std::string& path);

// The file changes only if all goes well.
Consumer writer_by_extension(Workspace& workspace, const FileHandle& file, const Shape& input,
                             const FormatOptions& options);

}  // namespace spl
