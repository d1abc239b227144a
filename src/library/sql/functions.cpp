// SQL's functions in terms of SPL's. A name that is not here is SPL's function of that name.
#include "library/sql/term.h"

namespace spl::sql {
namespace {

struct Translation {
  std::string_view names;  // With commas around each.
  size_t operands;
  std::string_view pattern;  // It gives null if any operand is null.
};

constexpr auto kTranslations = std::to_array<Translation>({
    {",length,char_length,", 1, "len($1)"},
    {",ltrim,", 1, "trim@l($1)"},
    {",rtrim,", 1, "trim@r($1)"},
    {",substr,substring,", 2, "mid($1,if($2==0,1,$2))"},
    {",substr,substring,", 3, "mid($1,$2,$3)"},
    {",instr,indexof,", 2, "ifn(pos($1,$2),0)"},
    {",instr,indexof,", 3, "ifn(pos($1,$2,$3),0)"},
    {",ascii,", 1, "asc($1)"},
    {",chr,", 1, "char($1)"},
    {",round,", 1, "(sign($1)*round(abs($1))+0)"},  // SPL rounds -2.5 up.
    {",round,", 2, "(sign($1)*round(abs($1),$2)+0)"},
    {",trunc,", 1, "(sign($1)*floor(abs($1))+0)"},
    {",trunc,", 2, "(sign($1)*floor(abs($1),$2)+0)"},
    {",ceil,ceiling,", 1, "(ceil($1)+0)"},
    {",mod,", 2, "if($2!=0,$1%$2+0)"},
    {",pow,", 2, "power($1,$2)"},
    {",log10,", 1, "if($1>0,lg($1))"},
    {",sqrt,", 1, "if($1>=0,sqrt($1))"},
    {",ln,", 1, "if($1>0,ln($1))"},
    {",unicode,", 1, "asc($1)"},
    {",quarter,", 1, "((month($1)+2)\\3)"},
    {",adddays,", 2, "elapse($1,$2)"},
    {",addmonths,", 2, "elapse@m($1,$2)"},
    {",addyears,", 2, "elapse@y($1,$2)"},
    {",addhours,", 2, "elapse@s($1,$2*3600)"},
    {",addminutes,", 2, "elapse@s($1,$2*60)"},
    {",addseconds,", 2, "elapse@s($1,$2)"},
    {",today,current_date,", 0, "date(now())"},
    {",current_time,", 0, "time(now())"},
    {",current_timestamp,", 0, "now()"},
    {",cast as int,cast as integer,cast as smallint,", 1, "int($1)"},
    {",cast as bigint,cast as long,", 1, "long($1)"},
    {",cast as real,cast as float,cast as double,", 1, "float($1)"},
    {",cast as decimal,cast as numeric,", 1, "decimal(string($1))"},
    {",cast as decimal,cast as numeric,", 2, "round(decimal(string($1)),$2)"},
    {",cast as text,cast as varchar,cast as char,cast as string,datetochar,numtochar,", 1, "string($1)"},
    {",cast as date,", 1, "date($1)"},
    {",cast as time,", 1, "time($1)"},
    {",cast as timestamp,cast as datetime,", 1, "if(ifstring($1),datetime($1),datetime(long($1)))"},
});

bool is_listed(std::string_view name, std::string_view names) {
  return names.find(fmt::format(",{},", name)) != std::string_view::npos;
}

// Position 0 lies just before the text, and a negative length counts back. mid() knows neither.
Term substring(const std::vector<Term>& operands) {
  const std::string start = "if($2<0,len($1)+$2+1,$2)";
  const std::string first = fmt::format("max({}+min($3,0),1)", start);
  return Term::strict(fmt::format("mid($1,{0},max({1}+max($3,0)-{0},0))", first, start), operands);
}

bool is_positive_constant(const Term& term) {
  return term.constant && is_integer(term.constant->type()) && term.constant->as_integer() > 0;
}

// Unlike SPL's, it is null if any operand is.
Term extreme(std::string_view name, const std::vector<Term>& operands) {
  Term result = operands[0];
  for (const Term& operand : std::span(operands).subspan(1))
    result = Term::strict(fmt::format("{}($1,$2)", name), std::array{result, operand});
  return result;
}

}  // namespace

Term apply_function(const Expr& call, std::vector<Term> operands, Evaluator& evaluator) {
  const std::string& name = call.text;
  if (call.is_distinct) call.fail_here("distinct goes with an aggregate");
  if (is_listed(name, ",substr,substring,") && operands.size() == 3 &&
      !(is_positive_constant(operands[1]) && is_positive_constant(operands[2])))
    return Term::of(substring(operands).value());
  if (is_listed(name, ",min,least,max,greatest,") && !operands.empty())
    return Term::of(extreme(is_listed(name, ",min,least,") ? "min" : "max", operands).value());
  bool is_translated = false;
  for (const Translation& translation : kTranslations) {
    if (!is_listed(name, translation.names)) continue;
    if (translation.operands == operands.size())
      return Term::of(Term::strict(translation.pattern, operands).value());
    is_translated = !is_listed(name, ",ceil,sqrt,");
  }
  if (is_translated) call.fail_here(fmt::format("{} does not take {} arguments", name, operands.size()));
  if (name == "nullif" && operands.size() == 2) {
    const Term same = apply_operator({.text = "="}, operands, evaluator);
    return Term::of(fmt::format("if({},null,{})", same.is_true(), operands[0].value()));
  }
  if (is_listed(name, ",iif,if,") && operands.size() == 3)
    return apply_operator({.text = "case"}, operands, evaluator);
  const std::string spl_name = is_listed(name, ",coalesce,ifnull,nvl,") ? "ifn" : name;
  const auto known = evaluator.workspace().library.find(spl_name.substr(0, spl_name.find('@')));
  if (std::ranges::none_of(known,
                           [](const Function& function) { return function.signature.receiver.empty(); }))
    call.fail_here(
        fmt::format("simple SQL has no {}", name.starts_with("cast as") ? name : "function named " + name));
  std::vector<std::string> values;
  for (const Term& operand : operands) values.push_back(operand.value());
  return Term::of(fmt::format("{}({})", spl_name, joined(values, ",")));
}

bool is_aggregate(const Expr& node) {
  return node.kind == Expr::Kind::Call && (is_listed(node.text, ",count,sum,avg,group_concat,string_agg,") ||
                                           (is_listed(node.text, ",min,max,") && node.operands.size() == 1));
}

std::string apply_aggregate(const Expr& call, const std::vector<Term>& operands) {
  const std::string& name = call.text;
  const bool joins_texts = is_listed(name, ",group_concat,string_agg,");
  if (name == "count" && operands.empty()) return "count(1)";
  if (operands.size() != 1 && !(joins_texts && operands.size() == 2 && operands[1].constant))
    call.fail_here(
        fmt::format("{} takes one argument{}", name, joins_texts ? ", and a constant separator" : ""));
  const std::string value = operands[0].value();
  // SPL's counts pass over false as well as null.
  if (name == "count" && !call.is_distinct) return fmt::format("count({})", operands[0].is_known());
  if (name == "count") return fmt::format("icount({0})+sign(count({0}==false))", value);
  if (!joins_texts && (!call.is_distinct || name == "min" || name == "max"))
    return fmt::format("{}({})", name, value);
  // The values that are not null, in the order of their rows.
  const std::string all = fmt::format("top(2147483647,if({},0),{}){}", operands[0].is_known(), value,
                                      call.is_distinct ? ".id@u()" : "");
  if (!joins_texts) return fmt::format("{}.{}()", all, name);
  return fmt::format("if(count({})>0,{}.concat({}))", operands[0].is_known(), all,
                     operands.size() == 2 ? operands[1].text : "\",\"");
}

}  // namespace spl::sql
