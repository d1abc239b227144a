#include "runtime/script_functions.h"

#include "base/stack.h"
#include "data/json_text.h"
#include "data/take_front.h"
#include "exec/cursor.h"
#include "expr/adapters.h"
#include "expr/sequence_operators.h"
#include "library/families.h"
#include "library/language/commons.h"
#include "library/scalars/characters.h"
#include "runtime/interpreter.h"

namespace spl {
namespace {

constexpr Effects kRunsCode = kWrites | kOpaque;

Vector<Value> later_arguments(const Call& call, Frame& frame) {
  Vector<Value> values;
  values.reserve(call.count());
  for (size_t i = 1; i < call.count(); ++i) values.push_back(value_of(call.argument(i), frame));
  return values;
}

Value run_script(Script& script, Environment& environment) {
  require_stack("calls are");
  try {
    return Interpreter(script, environment, 0, script.grid().size()).run();
  } catch (const ScriptEnded&) {
    return {};
  }
}

Value call_subroutine(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Node& target = *call.argument(0);
  const Vector<Value> arguments = later_arguments(call, frame);
  Host& host = frame.environment.host();
  if (target.cell()) return host.call(*target.cell(), arguments, frame.environment, call.has('i'));
  return host.call(spelled_name(target), arguments, frame.environment, call.has('i'));
}

Ref<Script> load_script(Workspace& workspace, const Value& name) {
  return Script::load(workspace, find_script(workspace, require_text(name)));
}

Value call_script(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Ref<Script> script = load_script(frame.workspace(), call.argument(0)->eval(frame));
  const Ref<Environment> environment = script->start(later_arguments(call, frame));
  Value result = run_script(*script, *environment);
  if (call.has('n')) result = {};
  if (!call.has('f')) return result;
  for (const auto& [name, subroutine] : script->subroutines()) {
    frame.workspace().state<RegisteredFunctions>().bodies[name.text()] =
        [=, name = name](std::span<const Value> arguments) {
          return script->call(name, arguments, *environment, false);
        };
  }
  return result;
}

Value register_function(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Node& name = *call.argument(0);
  const std::string path = find_script(frame.workspace(), require_text(call.argument(1)->eval(frame)));
  const bool is_bare = name.name() && name.storage(frame) == nullptr;
  const std::string text(is_bare ? name.syntax().text : require_text(name.eval(frame)));
  register_script(frame.workspace(), text, path);
  frame.workspace().state<Commons>().shared->register_script(text, path);
  return {};
}

// The text with a literal in place of each `?`.
Value with_literals(std::string_view text, std::span<const Value> parameters) {
  std::string result;
  size_t unnumbered = 0;
  for (TextScanner in{text}; !in.rest.empty();) {
    if (!in.take('?')) {
      result += in.take_bytes(skip_quotation(in.rest, 0));
      continue;
    }
    const std::optional<int> number = in.take_number(1, 9);
    const size_t index = number ? *number - size_t{1} : unnumbered++ % std::max<size_t>(parameters.size(), 1);
    if (index >= parameters.size()) fail("no value was given for a ? of the text");
    append_json(parameters[index], result);
  }
  return Value(result);
}

Value evaluate_text(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Value text = call.argument(0)->eval(frame);
  if (text.is_null()) return {};
  const Vector<Value> parameters = later_arguments(call, frame);
  if (call.has('s')) return with_literals(require_text(text), parameters);
  const Ref<Origin> origin = parse_for(call, require_text(text));
  const Host& host = frame.environment.host();
  return bind(origin, *origin->syntax[0][0][0],
              {frame.workspace().library, host, host.grid().find(origin->cell), parameters})
      ->eval(frame);
}

// Runs the script or subroutine only as far as its rows are wanted.
Value results_cursor(const Call& call, Frame& frame, const Value& /*receiver*/) {
  struct Running {
    Running(Ref<Script> code, Ref<Environment> cells, size_t begin, size_t end)
        : script(std::move(code)),
          environment(std::move(cells)),
          interpreter(*script, *environment, begin, end) {}
    Ref<Script> script;
    Ref<Environment> environment;
    Interpreter interpreter;
    Column rest;
  };
  std::shared_ptr<Running> running;
  if (call.has('c')) {
    const Ref<Script> script(&static_cast<Script&>(frame.environment.host()));
    const auto named = std::ranges::find(script->subroutines(), spelled_name(*call.argument(0)),
                                         [](const auto& entry) { return entry.first; });
    const std::optional<size_t> cell =
        named != script->subroutines().end() ? named->second.cell : call.argument(0)->cell();
    if (!cell) fail("under @c the first argument is the cell or name of a subroutine");
    running = std::make_shared<Running>(script,
                                        script->enter(*cell, later_arguments(call, frame), frame.environment),
                                        *cell + 1, script->block_end(*cell));
    frame.workspace().cycles.watch(frame.environment.root());
  } else {
    const Ref<Script> script = load_script(frame.workspace(), call.argument(0)->eval(frame));
    running = std::make_shared<Running>(script, script->start(later_arguments(call, frame)), 0,
                                        script->grid().size());
  }
  const auto produce = [running, most = frame.services().batch_rows](Batch& batch,
                                                                     const FieldSet& /*wanted*/) {
    Column& rest = running->rest;
    while (rest.size() == 0) {
      try {
        const std::optional<Value> result = running->interpreter.next_result();
        if (!result) return false;
        rest = members_of(*result);
      } catch (const ScriptEnded&) {
        return false;
      }
    }
    batch = {take_front(rest, most)};
    return true;
  };
  return Value(make<Cursor>(frame.workspace(), serial_feed({}, Concurrency::Alone, produce)));
}

Library make_library() {
  Library library;
  add_all_families(library);
  library.add(special({.name = "func",
                       .params = "c,arg,...",
                       .required = 1,
                       .options = {{'i', "Run on the caller's cells and variables, with no copies."},
                                   {'m', "A hint; it changes nothing."}},
                       .doc = "Calls the subroutine that starts at cell c, or is named c.",
                       .example = {"func\treturn A1*2\n=func(A1,21)", "42"},
                       .effects = kRunsCode},
                      call_subroutine));
  library.add(special(
      {.name = "call",
       .params = "script,arg,...",
       .required = 1,
       .options = {{'f', "Also make its named subroutines callable from here."},
                   {'r', "Read the file again, as is always done."},
                   {'n', "Give null in place of its result. It still runs to its end first."}},
       .doc = "Runs another script with these values for its parameters, and gives its result.",
       .example = {"=file(\"twice.spl\").export([\"#n=1\",\"return n*2\"])\n=call(\"twice.spl\",21)", "42"},
       .effects = kRunsCode},
      call_script));
  library.add(special(
      {.name = "register",
       .params = "name,script",
       .required = 2,
       .doc = "Makes a script callable as name(arg,...) from the cells that run later.",
       .example = {"=file(\"one.spl\").export([\"return 1\"])\n>register(\"one\",\"one.spl\")\n=one()", "1"},
       .effects = kRunsCode},
      register_function));
  library.add(special({.name = "eval",
                       .params = "s,arg,...",
                       .required = 1,
                       .options = {{'s', "Give the text, with the arguments written into it."}},
                       .doc = "The value of the expression in text s, where ?1, ?2 and so on stand for the "
                              "arguments, and ?0 for the sequence of them.",
                       .example = {R"(=eval("?1+?2",3,4))", "7"},
                       .effects = kRunsCode},
                      evaluate_text));
  library.add(special(
      {.name = "cursor",
       .params = "script,arg,...",
       .required = 1,
       .options = {{'c', "Run the subroutine at this cell, in place of a script."}},
       .doc = "A cursor over all that a script returns. Each return adds rows, and the script then goes on.",
       .example = {"func\tfor A1\treturn [B1,-B1]\n=cursor@c(A1,2).fetch()", "[1,-1,2,-2]"},
       .effects = kRunsCode},
      results_cursor));
  return library;
}

}  // namespace

void register_script(Workspace& workspace, const std::string& name, const std::string& path) {
  workspace.state<RegisteredFunctions>().bodies[name] =
      [script = Script::load(workspace, path)](std::span<const Value> arguments) {
        return run_script(*script, *script->start(arguments));
      };
}

const Library& standard_library() {
  static const Library* const library = new Library(make_library());  // Never freed: that only delays exit.
  return *library;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& [name, functions] : standard_library().functions()) names.emplace_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace spl
