// What a script can ask of its surroundings: output, variables, cells and enclosing loops.
#include "data/hashing.h"
#include "data/value_text.h"
#include "expr/binder.h"
#include "expr/neighbours.h"
#include "library/language/commons.h"
#include "library/scalars/date_arithmetic.h"
#include "library/scalars/operand_list.h"

namespace spl {
namespace {

Value print_values(const Arguments& in) {
  std::string line = in.has('t') ? to_text(Value(local_now())) : "";
  for (size_t i = 0; i < in.size(); ++i) {
    if (i > 0 || in.has('t')) line += '\t';
    line += in[i].is_null() ? "null" : to_text(in[i]);
  }
  in.frame.workspace().print(in.has('s') ? line : line + '\n');
  return {};
}

Value set_global(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Symbol name = spelled_name(*call.argument(0));
  Value value = value_of(call.argument(1), frame);
  Commons& commons = frame.workspace().state<Commons>();
  if (call.has('j')) commons.unshared_names.insert(name.text());
  if (call.argument(1) != nullptr) {
    frame.workspace().globals.set(name, value);
  } else {
    frame.workspace().globals.remove(name);
  }
  commons.exchange();
  return value;
}

Value invoke(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const Node& target = *call.argument(0);
  const bool is_spelled =
      (target.name() && target.storage(frame) == nullptr) || target.is(Expression::Kind::Dot);
  const Value name = is_spelled ? Value(target.text()) : target.eval(frame);
  SharedFacilities& shared = *frame.workspace().state<Commons>().shared;
  Vector<Value> arguments;
  SharedFacilities::HostFunction function = shared.host_function(std::string(require_text(name)));
  if (!function) {
    function = shared.host_function("");
    arguments.push_back(name);
  }
  if (!function) {
    throw Error(fmt::format("no host function named {} is registered", name.as_text()),
                "A Python, Java or C program that runs the script provides these.");
  }
  for (size_t i = 1; i < call.count(); ++i) arguments.push_back(value_of(call.argument(i), frame));
  return function(arguments, frame.workspace());
}

Value has_variable(const Call& call, Frame& frame, const Value& /*receiver*/) {
  return Value(frame.environment.find_variable(spelled_name(*call.argument(0))) != nullptr);
}

Value parameter_values(const Arguments& in) {
  Column values;
  for (const ScriptParameter& parameter : in.frame.environment.host().grid().parameters()) {
    const Value* value = in.frame.environment.find_variable(Symbol(parameter.name));
    values.push_back(value != nullptr ? *value : Value());
  }
  return sequence_of(std::move(values));
}

Value cell_name(const Arguments& in) {
  const auto index = [](const Value& place) {
    if (place.to_long() < 1 || place.to_long() > INT32_MAX) fail_expected("a row or column from 1 on", place);
    return static_cast<uint32_t>(place.to_long() - 1);
  };
  return in[0].is_null() || in[1].is_null() ? Value() : Value(CellAddress{index(in[0]), index(in[1])}.name());
}

Value from_loop(const Call& call, Frame& frame, const Value& /*receiver*/) {
  const int64_t level = call.argument(0)->eval(frame).to_long();
  Place place{&frame.innermost("get")};
  for (int64_t out = 0; out < level && place.scope != nullptr; ++out) place.scope = place.scope->outer;
  if (level < 0 || place.scope == nullptr) {
    throw Error(fmt::format("there is no loop at level {}", level),
                "0 is this loop, and 1 the one around it.");
  }
  if (const Node* field = call.argument(1); field != nullptr && !field->is(Expression::Kind::Member)) {
    if (field->text() == "#") return Value::narrowest(place.scope->position());
    place.field = spelled_name(*field);
  }
  const auto end = [&](size_t slot) {
    const Node* node = call.slot(1, 0, slot);
    return node != nullptr ? std::optional(node->eval(frame).to_long()) : std::nullopt;
  };
  const std::optional<int64_t> from = end(0);
  const bool is_window = !call.section(1).empty() && call.section(1)[0].size() > 1;
  return is_window ? neighbours(place, from, end(1)) : neighbour(place, from.value_or(0));
}

Column hashed(std::span<const Column> keys, size_t size, const Value& limit) {
  if (!limit.is_null() && (limit.to_long() < 1 || limit.to_long() > INT32_MAX))
    fail_expected("a limit of 1 or more", limit);
  const auto range = static_cast<uint64_t>(limit.is_null() ? INT32_MAX : limit.to_long());
  const Array<uint64_t> hashes(size, 0);
  for (const Column& key : keys) mix_hashes(key, hashes.data());
  Array<int32_t> numbers(size);
  for (size_t i = 0; i < size; ++i) numbers[i] = static_cast<int32_t>((hashes[i] >> 32) * range >> 32);
  return Column::of(Type::Int, std::move(numbers), size);
}

Value hash_value(const Arguments& in) {
  const Column operands = operand_list(in.values.first(in.call.count()));
  std::vector<Column> keys;
  for (size_t i = 0; i < operands.size(); ++i) keys.push_back(operands.slice(i, 1));
  return hashed(keys, 1, in[in.call.count()]).get(0);
}

std::optional<Column> hash_column(const ArgumentColumns& in) {
  const size_t count = in.call.count();
  if (!in[count].is_constant() || (count == 1 && in[0].type() >= Type::Sequence)) return std::nullopt;
  return hashed(in.values.first(count), in[0].size(), in[count].constant_value());
}

}  // namespace

void add_surroundings(Library& library) {
  constexpr std::string_view kLevel = "With @g, a level of the log; it changes nothing.";
  library.add(scalar({.name = "output",
                      .params = "x,...",
                      .options = {{'t', "Put the date and time in front."},
                                  {'s', "Do not end the line."},
                                  {'g', "A hint; what is printed is the only log."},
                                  {'1', kLevel},
                                  {'2', kLevel},
                                  {'3', kLevel},
                                  {'4', kLevel}},
                      .doc = "Prints the values on a line, with tabs between.",
                      .example = {R"(=output("rows:",3))", "null"},
                      .effects = kWrites},
                     print_values));
  library.add(special({.name = "env",
                       .params = "v,x",
                       .required = 1,
                       .options = {{'j', "For this run only."}},
                       .doc = "Sets the variable v for every script and thread, and in a host program for "
                              "every later run; with no x, removes it.",
                       .example = {">env(rate,3)\n=rate*2", "6"},
                       .effects = kWrites},
                      set_global));
  library.add(special({.name = "invoke",
                       .params = "name,arg,...",
                       .required = 1,
                       .options = {{'x', "Has no effect: sequences are always converted."}},
                       .doc = "Calls a function of the Python, Java or C program that runs the script.",
                       .example = {"try\t=invoke(shop.Rates.today)\n=A1",
                                   R"("B1: no host function named shop.Rates.today is registered")"},
                       .effects = kWrites | kOpaque},
                      invoke));
  library.add(special({.name = "ifv",
                       .params = "v",
                       .required = 1,
                       .doc = "Whether there is a variable named v.",
                       .example = {">a=1\n=[ifv(a),ifv(b)]", "[true,false]"}},
                      has_variable));
  library.add(scalar({.name = "arguments",
                      .doc = "The values of the script's parameters, in order.",
                      .example = {"#a=1\n#b=x\n=arguments()", R"([1,"x"])"},
                      .effects = kWrites | kOpaque},
                     parameter_values));
  library.add(scalar({.name = "cellname",
                      .params = "row,column",
                      .required = 2,
                      .doc = "The name of a cell in a grid or a spreadsheet.",
                      .example = {"=cellname(5,28)", R"("AB5")"}},
                     cell_name));
  library.add(special(
      {.name = "get",
       .params = "level,F;a:b",
       .required = 1,
       .doc = "The current member, or its field F, of the loop `level` loops out from this one. a is an "
              "offset from it, and a:b a window.",
       .example = {"=[10,20].([1,2].(~+get(1)))", "[[11,12],[21,22]]"},
       .effects = kPositional},
      from_loop));
  library.add(
      scalar({.name = "hash",
              .params = "x,...;n",
              .required = 1,
              .doc = "A number from 0 to n-1 that is the same for equal values. It is not esProc's number.",
              .example = {"=hash(7;100)==hash(7.0;100)", "true"}},
             hash_value, hash_column));
}

}  // namespace spl
