#include "runtime/parts/plan.h"

#include "exec/row_step.h"
#include "runtime/parts/pieces.h"
#include "storage/packed_columns.h"

namespace spl::parts {
namespace {

using storage::ByteReader;
using storage::ByteWriter;

constexpr size_t kLargestPlan = size_t{512} << 20;

// Each has every field of a plan pass through it, in one order.
struct Packer {
  void operator()(const std::string& text) { out.put_text(text); }
  void operator()(const Value& value) { values.push_back(value); }
  template <class T>
    requires std::is_scalar_v<T>
  void operator()(T number) {
    out.put<uint64_t>(static_cast<uint64_t>(number));
  }
  void operator()(const Roots& roots) {
    (*this)(roots.size());
    for (const auto& [path, root] : roots) {
      out.put_text(path);
      out.put_text(root);
    }
  }
  void each(const auto& items, auto visit) {
    (*this)(items.size());
    for (const auto& item : items) visit(item);
  }

  ByteWriter out;
  std::vector<Value> values;
};

struct Unpacker {
  void operator()(std::string& text) { text = in.get_text(); }
  void operator()(Value& value) { value = storage::unpack_column(values, pins).get(0); }
  template <class T>
    requires std::is_scalar_v<T>
  void operator()(T& number) {
    number = static_cast<T>(in.get<uint64_t>());
  }
  void operator()(Roots& roots) {
    for (auto left = in.get<uint64_t>(); left > 0; --left) {
      const std::string path(in.get_text());
      roots[path] = in.get_text();
    }
  }
  void each(auto& items, auto visit) {
    for (auto left = in.get<uint64_t>(); left > 0; --left) visit(items.emplace_back());
  }

  ByteReader in;
  ByteReader values;
  storage::Pins& pins;
};

void transfer(auto& plan, auto& null_words, bool& has_null_words, auto& archive) {
  const auto all = [&](auto&... fields) { (archive(fields), ...); };
  auto& settings = plan.configuration;
  all(plan.script_name, plan.script, plan.has_placeholders, plan.earlier_drains, plan.parts, plan.rows,
      plan.steps, settings.path, settings.main_path, settings.charset, settings.cursor_parts,
      settings.date_format, settings.time_format, settings.datetime_format, has_null_words);
  archive.each(null_words, all);
  archive.each(plan.runs, [&](auto& run) {
    const auto binding = [&](auto& it) { all(it.cell, it.name, it.value, it.handle); };
    all(run.cell, run.action, run.roots);
    archive.each(run.inputs, binding);
    archive.each(run.outputs, binding);
    archive.each(run.rounds, [&](auto& round) { all(round.cell, round.number); });
  });
}

}  // namespace

Cut Cut::of(const Drain& drain) {
  Cut cut;
  for (const ScheduledStep& scheduled : drain.steps) {
    if (scheduled.ordered != nullptr) break;
    Step& step = *scheduled.step;
    const bool is_own = cut.steps < drain.own_steps;
    if (std::vector<Gatherer*> found; step.list_gatherers(found)) {
      cut.gatherers.insert(cut.gatherers.end(), found.begin(), found.end());
    } else if (!is_own || !(step.is_repeatable() || dynamic_cast<RowStep*>(&step) != nullptr)) {
      break;
    }
    ++cut.steps;
  }
  cut.gives_rows = cut.steps < drain.steps.size();
  return cut;
}

ByteWriter Plan::pack(storage::Pins& pins) const {
  Packer packer;
  bool has_null_words = configuration.null_words.has_value();
  const std::vector<std::string> null_words = configuration.null_words.value_or(std::vector<std::string>());
  transfer(*this, null_words, has_null_words, packer);
  ByteWriter values;
  for (const Value& value : packer.values)
    storage::pack_column(Column::constant(value, 1).boxed(), pins, values);
  ByteWriter body;
  storage::pack_tables(pins, kLargestPlan - std::min(values.size(), kLargestPlan), body);
  body.put<uint64_t>(values.size());
  body.put_bytes(values.bytes());
  body.put_bytes(packer.out.bytes());
  if (body.size() > kLargestPlan) fail("the values that it uses take over {} MB", kLargestPlan >> 20);
  return sealed(body);
}

Plan Plan::unpack(std::string_view bytes, storage::Pins& pins, CycleCollector& cycles) {
  const Unsealed body(bytes);
  ByteReader in = body.reader();
  storage::unpack_tables(in, pins, cycles);
  const ByteReader values(in.buffer(), in.take(in.get<uint64_t>()));
  Unpacker unpacker{in, values, pins};
  Plan plan;
  bool has_null_words = false;
  std::vector<std::string> null_words;
  transfer(plan, null_words, has_null_words, unpacker);
  if (has_null_words) plan.configuration.null_words = null_words;
  return plan;
}

}  // namespace spl::parts
