#include "runtime/parts/tasks.h"

#include "data/absorb.h"
#include "data/hashing.h"
#include "data/sequence.h"
#include "runtime/parts/pieces.h"
#include "storage/table_file.h"

namespace spl::parts {
namespace {

// Sends the part's rows through the steps before the cut. `take` gets them in order, with their morsel.
void scan_part(Replay& replay, const Drain& drain, const Cut& cut, uint32_t part,
               const std::function<void(const Column& rows, uint64_t morsel)>& take) {
  const uint32_t parts = replay.plan().parts;
  if (part >= parts) throw UsageError(fmt::format("this plan has {} parts, counted from 0", parts));
  std::vector<ScheduledStep> steps(drain.steps.begin(),
                                   drain.steps.begin() + static_cast<ptrdiff_t>(cut.steps));
  const FieldSet nothing;
  const Ref<Step> last = plain_step(Concurrency::Ordered, {}, [&](const Batch& batch, const Flow& flow) {
    take(active_members(batch), flow.position / Flow::start_of(1));
  });
  const std::unique_ptr<Stage> stage = last->open(nothing);
  if (cut.gives_rows) steps.push_back({last.get(), &nothing, stage.get()});
  const std::shared_ptr<Feed> feed = drain.feed.again({part, parts});
  feed->begin();
  // Ties go to the earlier row, so positions rise from part to part.
  uint64_t morsel = Part{part, parts}.begin(uint64_t{1} << 31);
  run_in_parallel(replay.services(), *feed, drain.wanted, steps, morsel,
                  affordable_threads(replay.services()));
}

// By the hash of its keys, so that each bucket can be combined on its own. A small one stays whole.
void split(const Gatherer::State& state, size_t key_count, uint32_t parts,
           const std::function<void(int32_t bucket, Gatherer::State)>& take) {
  constexpr size_t kLeastRows = 4096;
  constexpr uint32_t kMostBuckets = 1024;
  const size_t size = state[0].size();
  const std::span<const Column> keys(state.data(), key_count);
  // A record's hash is its address, which differs between processes.
  const auto is_plain = [](const Column& key) { return key.type() < Type::Record || key.is_scaled(); };
  if (size < kLeastRows || !std::ranges::all_of(keys, is_plain)) return take(0, state);
  Vector<uint64_t> hashes(size, 0);
  for (const Column& key : keys) mix_hashes(key, hashes.data());
  std::vector<Vector<uint32_t>> rows(std::min(parts, kMostBuckets));
  for (uint32_t row = 0; row < size; ++row) rows[(hashes[row] >> 32) * rows.size() >> 32].push_back(row);
  for (size_t bucket = 0; bucket < rows.size(); ++bucket) {
    Gatherer::State share;
    for (const Column& column : state)
      share.push_back(column.gather(rows[bucket].data(), rows[bucket].size()));
    if (!rows[bucket].empty()) take(static_cast<int32_t>(bucket), std::move(share));
  }
}

// Steps set their variables when they end.
Column assigned_variables(const Drain& drain, Environment& environment) {
  Column assigned = Column().boxed();
  for (size_t step = 0; step < drain.steps.size(); ++step) {
    environment.variables = {};
    drain.steps[step].step->end();
    for (const auto& [name, value] : environment.variables.entries()) {
      for (const Value& item : {Value(static_cast<int64_t>(step)), Value(name.text()), value})
        assigned.push_back(item);
    }
  }
  return assigned;
}

}  // namespace

Value run_part(Replay& replay, uint32_t part) {
  PieceTable table;
  Piece report{.part = part, .columns = std::vector<Column>(Piece::kVariables + 1)};
  uint32_t row_pieces = 0;
  std::atomic<int64_t> state_pieces = 0;
  bool has_cursor = false;
  const auto work = [&](const Drain& drain, const Cut& cut, Environment& environment) {
    has_cursor = true;
    for (uint32_t number = 0; number < cut.gatherers.size(); ++number) {
      cut.gatherers[number]->divert([&, number](const Gatherer::State& state) {
        split(state, cut.gatherers[number]->key_count(), replay.plan().parts,
              [&](int32_t bucket, Gatherer::State share) {
                table.add(bucket,
                          Piece{Piece::Kind::State, part, number, 1, std::move(share)}.pack(replay.pins()));
                ++state_pieces;
              });
      });
    }
    Column rows;
    uint64_t last_morsel = 0;
    const auto send_rows = [&] {
      if (rows.size() == 0) return;
      table.add(
          Piece::kRowsBucket,
          Piece{Piece::Kind::Rows, part, row_pieces++, 1, {std::exchange(rows, {})}}.pack(replay.pins()));
    };
    scan_part(replay, drain, cut, part, [&](const Column& members, uint64_t morsel) {
      // A later step may count on a key lying within one morsel.
      if (std::exchange(last_morsel, morsel) != morsel && rows.size() >= kGroupRows / 2) send_rows();
      absorb(rows, members);
    });
    send_rows();
    for (Gatherer* gatherer : cut.gatherers) gatherer->flush_state();
    report.columns[Piece::kVariables] = assigned_variables(drain, environment);
  };
  try {
    replay.run(work);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    report.columns[Piece::kFailure] = column_of(error);
    // The driver has made it, so this is no fault of the script.
    if (!has_cursor)
      report.columns[Piece::kObstacle].push_back(Value("a part could not make its cursor: " + error.cause));
  }
  report.columns[Piece::kCounts].push_back(Value(int64_t{row_pieces}));
  report.columns[Piece::kCounts].push_back(Value(state_pieces.load()));
  report.columns[Piece::kWarnings] = replay.warnings;
  const Value packed = report.pack(replay.pins());
  if (!replay.has_pinned_more()) {
    table.add(Piece::kReportBucket, packed);
    return table.finish();
  }
  report.columns[Piece::kVariables] = {};
  report.columns[Piece::kObstacle].push_back(Value("its rows refer to a table that its own cells make"));
  PieceTable alone;
  alone.add(Piece::kReportBucket, report.pack(replay.pins()));
  return alone.finish();
}

Value combine_pieces(Replay& replay, const Column& pieces) {
  PieceTable table;
  const Column bytes = bytes_in(pieces);
  replay.run([&](const Drain& /*drain*/, const Cut& cut, Environment& /*environment*/) {
    std::vector<uint64_t> weights(cut.gatherers.size(), 0);
    for (uint32_t number = 0; number < cut.gatherers.size(); ++number) {
      cut.gatherers[number]->divert([&, number](Gatherer::State state) {
        table.add(
            0, Piece{Piece::Kind::State, 0, number, std::exchange(weights[number], 0), std::move(state)}.pack(
                   replay.pins()));
      });
    }
    for (size_t i = 0; i < bytes.size(); ++i) {
      replay.services().cancel.check();
      const Piece piece = Piece::unpack(bytes.get(i), replay.pins());
      if (piece.kind != Piece::Kind::State || piece.number >= weights.size())
        throw UsageError("only this plan's pieces of state, whose buckets count from 0, can be combined");
      weights[piece.number] += piece.weight;
      cut.gatherers[piece.number]->add_state(piece.columns);
    }
    for (Gatherer* gatherer : cut.gatherers) gatherer->flush_state();
  });
  return table.finish();
}

Value read_part(Replay& replay, uint32_t part) {
  Column rows;
  replay.run([&](const Drain& drain, const Cut& cut, Environment& /*environment*/) {
    if (!cut.gives_rows || cut.steps < drain.own_steps)
      throw UsageError("the parts of this plan do not give its rows");
    scan_part(replay, drain, cut, part,
              [&](const Column& members, uint64_t /*morsel*/) { absorb(rows, members); });
  });
  return fetched_value(std::move(rows));
}

}  // namespace spl::parts
