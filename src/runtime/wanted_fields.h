#pragma once

#include "data/stream.h"
#include "runtime/script.h"

namespace spl {

// The fields that the script can read of the table in this variable. All of them, unless its text shows that
// it only reaches some by name.
FieldSet fields_wanted_of(std::string_view variable, Script& script);

}  // namespace spl
