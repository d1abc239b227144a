// A script, and its errors, in the form that the page uses.
#pragma once

#include "base/error.h"
#include "studio/json.h"
#include "syntax/script_file.h"

namespace spl::studio {

// {parameters: [{name, value}], cells: [[text]]}
Json to_json(const syntax::ScriptFile& file);
syntax::ScriptFile script_in(const Json& script);

// With no password. It has `at` and `span` if it arose in a cell of the script that has this name.
Json to_json(const Error& error, std::string_view script_name = {});

// The failure that is being handled, whatever its class.
Error current_error();

}  // namespace spl::studio
