#pragma once

#include "exec/cursor.h"
#include "expr/call.h"
#include "library/files/file_handle.h"

namespace spl {

// The rows of a text file, read under the call's options. `fields` are `F:type:fmt,...`; none means all.
std::shared_ptr<Feed> text_feed(const Call& call, Frame& frame, const FileHandle& file,
                                std::span<const Call::Item> fields, const Node* separator, Part part = {});

// fetch_table(), for a cursor over text whose types may be guesses. If one proves wrong, it starts again with
// a new cursor, which `prepare` sees first.
Value fetch_guessed_table(Cursor& cursor, const Call& call,
                          const std::function<void(Cursor&)>& prepare = nullptr);

}  // namespace spl
