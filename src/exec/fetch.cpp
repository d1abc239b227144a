#include "exec/fetch.h"

#include <map>

#include "data/absorb.h"
#include "data/hashing.h"
#include "exec/text_coder.h"
#include "expr/loop.h"
#include "expr/mentions.h"

namespace spl {
namespace {

// Gives `take` the cursor's batches until it returns that it wants only so many rows of one.
template <class Take>
Value fetch_while(Cursor& cursor, bool peeks, Take take) {
  Column kept;
  std::vector<Batch> seen;
  {
    const Cursor::Reading reading(cursor);
    for (Batch batch; cursor.pull(batch);) {
      const Column members = active_members(batch);
      const std::optional<size_t> count = take(members);
      absorb(kept, members.slice(0, count.value_or(members.size())));
      if (peeks) seen.push_back({members});
      if (!count) continue;
      if (!peeks && *count < members.size()) cursor.unread({members.slice(*count, members.size() - *count)});
      break;
    }
  }
  for (auto batch = seen.rbegin(); batch != seen.rend(); ++batch) cursor.unread(std::move(*batch));
  if (kept.size() == 0 && !peeks) cursor.close("an earlier fetch");
  return kept.size() > 0 ? fetched_value(std::move(kept)) : Value();
}

bool are_copies(const Column& rows) {
  return rows.holds_records() && !rows.nulls() && rows.store().life == Store::Life::Passing;
}

Column with_codes(Column rows) {
  if (!are_copies(rows)) return rows;
  const Ref<Store> store = make<Store>(rows.store().shared_schema(), rows.size(), Store::Life::Passing);
  for (size_t field = 0; field < store->schema().size(); ++field)
    store->column(field) = TextCoder::with_codes(field_of(rows, field));
  return Column::records(store, 0, rows.size());
}

// Absorbs all of a stream. A field of text that has few distinct values becomes coded.
class FetchedRows {
 public:
  explicit FetchedRows(const Counters* counters) : counters_(counters) {}

  // Any thread may say that so many more rows are on their way.
  void announce(size_t rows) { announced_ += rows; }

  void add(const Column& rows) {
    make_room(rows);
    if (kept_.size() == 0 && are_copies(rows)) {
      for (size_t field = 0; field < rows.store().schema().size(); ++field) {
        if (TextCoder::suits(field_of(rows, field))) coders_[field];
      }
    } else if (!coders_.empty() &&
               (!are_copies(rows) || rows.store().schema().names() != kept_.store().schema().names())) {
      stop_coding();
    }
    if (coders_.empty()) return absorb(kept_, rows);
    const Ref<Store> rest = make<Store>(rows.store().shared_schema(), rows.size(), Store::Life::Passing);
    for (size_t field = 0; field < rest->schema().size(); ++field) {
      Column values = field_of(rows, field);
      if (const auto coder = coders_.find(field); coder != coders_.end()) {
        if (coder->second.add(values)) continue;
        kept_.store().column(field) = coders_.extract(coder).mapped().finish();
      }
      rest->column(field) = std::move(values);
    }
    absorb(kept_, Column::records(rest, 0, rows.size()));
  }

  Value finish() {
    stop_coding();
    if (room_ / 4 > kept_.size() && are_copies(kept_)) {
      // The forecast was far out. To grow a column that is shared is to copy it.
      for (size_t field = 0; field < kept_.store().schema().size(); ++field) {
        const Column shared = kept_.store().column(field);
        if (!shared.is_boxed()) kept_.store().column(field).reserve(shared.size() + 1);
      }
    }
    return kept_.size() > 0 ? fetched_value(std::move(kept_)) : Value();
  }

 private:
  // Columns that grow by doubling touch up to three times their size in fresh pages, which cost more than
  // the copying. Room that stays untouched costs only its share of the limit, so the forecast errs high.
  void make_room(const Column& rows) {
    constexpr size_t kFewRows = size_t{1} << 16;
    const size_t size = kept_.size() + rows.size();
    if (counters_ == nullptr || size <= std::max(room_, kFewRows) || !are_copies(kept_)) return;
    const double progress = counters_->progress;
    if (progress <= 0) return;
    Store& store = kept_.store();
    const double forecast = static_cast<double>(announced_) / progress * 1.5;
    const auto bytes = static_cast<double>(store.schema().size() * sizeof(TextView));
    const bool fits = forecast < kMostRowsInMemory && forecast * bytes + static_cast<double>(memory::used()) <
                                                          static_cast<double>(memory::limit()) / 2;
    room_ = fits ? std::max(size, static_cast<size_t>(forecast)) : 2 * size;
    for (size_t field = 0; fits && field < store.schema().size(); ++field) {
      if (!store.column(field).is_boxed()) store.column(field).reserve(room_);
      if (const auto coder = coders_.find(field); coder != coders_.end()) coder->second.reserve(room_);
    }
  }

  void stop_coding() {
    for (auto& [field, coder] : std::exchange(coders_, {})) kept_.store().column(field) = coder.finish();
  }

  const Counters* counters_;
  std::atomic<size_t> announced_ = 0;
  size_t room_ = 0;
  Column kept_;
  std::map<size_t, TextCoder> coders_;  // Meanwhile their fields are null in `kept_`.
};

Consumer fetching(const Counters* counters, FieldSet wanted) {
  const auto kept = std::make_shared<FetchedRows>(counters);
  const auto compact = [kept](const Batch& batch, const Flow& flow) {
    kept->announce(active_count(batch));
    flow.emit({with_codes(active_members(batch))});
  };
  Steps steps = ordered_consumer(FieldSet::all(), [kept](const Batch& batch) { kept->add(batch.members); });
  steps.insert(steps.begin(), plain_step(Concurrency::Parallel, std::move(wanted), compact));
  return {std::move(steps), [kept] { return kept->finish(); }};
}

}  // namespace

Value fetch_rows(Cursor& cursor, uint64_t count, bool peeks) {
  if (count == 0) return {};
  return fetch_while(cursor, peeks, [&](const Column& members) -> std::optional<size_t> {
    if (count <= members.size()) return count;
    count -= members.size();
    return std::nullopt;
  });
}

Value fetch_run(Cursor& cursor, const Node& x, Frame& frame, bool peeks) {
  // Runs are often short, so it looks ahead by doubling. Positions count from the run's first row.
  if ((x.effects() & kWrites) != 0) x.fail_here("the expression that ends a run cannot change anything");
  const Node* node = &x;
  const size_t ahead = Mentions(Nodes(&node, 1)).rows_ahead;
  for (uint64_t count = 16;; count *= 4) {
    const Value rows = fetch_rows(cursor, count, true);
    if (rows.is_null()) return fetch_rows(cursor, 1, peeks);
    const Column keys = Loop(frame, rows.as_sequence()).evaluate(&x);
    const Mask starts = keys.get(0).is(Type::Bool) ? keys.find_true() : run_starts({&keys, 1}, keys.size());
    const size_t length = std::find(starts.data() + 1, starts.data() + keys.size(), 1) - starts.data();
    if (keys.size() < count || keys.size() - length > ahead) return fetch_rows(cursor, length, peeks);
  }
}

uint64_t skip_rows(Cursor& cursor, uint64_t count) {
  const Cursor::Reading reading(cursor);
  uint64_t skipped = 0;
  for (Batch batch; skipped < count && cursor.pull(batch);) {
    const size_t size = active_count(batch);
    const size_t taken = std::min<uint64_t>(size, count - skipped);
    if (taken < size) cursor.unread({active_members(batch).slice(taken, size - taken)});
    skipped += taken;
  }
  return skipped;
}

Consumer fetch_consumer(FieldSet wanted) { return fetching(nullptr, std::move(wanted)); }

Consumer fetch_consumer(const Counters& counters, FieldSet wanted) {
  return fetching(&counters, std::move(wanted));
}

Consumer count_consumer() {
  const auto count = std::make_shared<std::atomic<int64_t>>(0);
  const auto add = [count](const Batch& batch, const Flow&) {
    *count += static_cast<int64_t>(active_count(batch));
  };
  return {{plain_step(Concurrency::Parallel, {}, add)}, [count] { return Value(count->load()); }};
}

}  // namespace spl
