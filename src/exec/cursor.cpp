#include "exec/cursor.h"

#include "base/stack.h"
#include "base/workers.h"
#include "data/absorb.h"
#include "exec/drain_hook.h"
#include "exec/leading_morsels.h"
#include "exec/stage_chain.h"
#include "expr/field_list.h"

namespace spl {
namespace {

class ChainedReader final : public Reader {
 public:
  ChainedReader(std::unique_ptr<Reader> reader, StageChain chain)
      : reader_(std::move(reader)), chain_(std::move(chain)) {}
  bool claim() override { return is_in_morsel_ = reader_->claim(); }
  bool next(Batch& batch) override {
    while (!chain_.take(batch)) {
      if (!is_in_morsel_) return false;
      is_in_morsel_ = reader_->next(batch);
      is_in_morsel_ ? chain_.push(std::move(batch)) : chain_.flush();
    }
    return true;
  }

 private:
  std::unique_ptr<Reader> reader_;
  StageChain chain_;
  bool is_in_morsel_ = false;
};

class ChainedSeeker final : public Seeker {
 public:
  ChainedSeeker(std::unique_ptr<Seeker> seeker, StageChain chain)
      : seeker_(std::move(seeker)), chain_(std::move(chain)) {}
  bool next(Batch& batch, const Value& low, const Value& high) override {
    while (!chain_.take(batch)) {
      if (!seeker_->next(batch, low, high)) return false;
      chain_.push(std::move(batch));
    }
    return true;
  }
  void rewind() override {
    for (Batch dropped; chain_.take(dropped);) {
    }
    seeker_->rewind();
  }

 private:
  std::unique_ptr<Seeker> seeker_;
  StageChain chain_;
};

}  // namespace

void Cursor::require_unused() const {
  if (used_by_.empty()) return;
  throw Error(
      fmt::format("this cursor was used up by {}", used_by_),
      "A cursor is read once. Make another, or get several results from one scan with the cursor statement.");
}

Concurrency Cursor::begin() {
  require_stack("cursors are");
  if (is_being_read_) fail("a cursor cannot be read by one of its own steps");
  bool is_alone = feed_->begin() == Concurrency::Alone;
  concurrency_.resize(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Concurrency now = steps_[i]->begin();
    // An open stage keeps its habit of flushing.
    if (i >= stages_.size()) concurrency_[i] = now;
    is_alone = is_alone || now == Concurrency::Alone;
  }
  is_being_read_ = true;
  return is_alone ? Concurrency::Alone : Concurrency::Parallel;
}

void Cursor::end() {
  is_being_read_ = false;
  feed_->end();
  for (const Ref<Step>& step : steps_) step->end();
}

void Cursor::narrow(const FieldSet& wanted) {
  if (has_started_) return;
  while (!steps_.empty() && concurrency_[0] == Concurrency::Parallel && steps_[0]->as_filter() != nullptr &&
         feed_->take_filter(*steps_[0]->as_filter())) {
    steps_.erase(steps_.begin());
    concurrency_.erase(concurrency_.begin());
  }
  wanted_ = fields_wanted(steps_, wanted);
}

bool Cursor::keep_keys_whole() {
  if (has_started_ || shape().order.empty()) return false;
  return std::ranges::all_of(steps_, &Step::is_repeatable) && feed_->keep_keys_whole();
}

void Cursor::open_stages() {
  has_started_ = true;
  wanted_.resize(steps_.size() + 1, FieldSet::all());
  for (size_t i = stages_.size(); i < steps_.size(); ++i) {
    stages_.push_back(steps_[i]->open(wanted_[i + 1]));
    stage_pointers_.push_back(stages_.back().get());
    positions_.push_back(Flow::start_of(next_morsel_ - (is_in_morsel_ ? 1 : 0)));
  }
}

Flow Cursor::flow_from(size_t step, const Flow::Outlet& outlet) {
  return {std::span(stage_pointers_).subspan(step), positions_.data() + step, outlet};
}

// Steps that were attached after some rows were read ahead have not seen those yet.
void Cursor::catch_up() {
  const size_t first_new = stages_.size();
  if (has_started_ && first_new == steps_.size()) return;
  open_stages();
  const Flow::Outlet keep = [&](Batch batch) { ready_.push_back(std::move(batch)); };
  const Flow flow = flow_from(first_new, keep);
  for (Batch& batch : std::exchange(ready_, {})) flow.emit(std::move(batch));
  for (size_t i = first_new; i < steps_.size(); ++i) {
    if (is_exhausted_ || (!is_in_morsel_ && concurrency_[i] == Concurrency::Parallel))
      flow.flush(i - first_new);
  }
  if (!is_in_morsel_) ++next_morsel_;
}

void Cursor::advance(const Flow::Outlet& outlet) {
  workspace.services.cancel.check();
  if (!reader_) reader_ = feed_->open(wanted_[0]);
  const Flow flow = flow_from(0, outlet);
  if (!is_in_morsel_) {
    std::ranges::fill(positions_, Flow::start_of(next_morsel_++));
    is_in_morsel_ = reader_->claim();
    is_exhausted_ = !is_in_morsel_;
  }
  if (Batch batch; is_in_morsel_ && reader_->next(batch)) return flow.emit(std::move(batch));
  is_in_morsel_ = false;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (is_exhausted_ || concurrency_[i] == Concurrency::Parallel) flow.flush(i);
  }
}

bool Cursor::pull(Batch& batch) {
  if (is_forfeit_) require_unused();
  if (!used_by_.empty()) return false;
  catch_up();
  const Flow::Outlet keep = [&](Batch made) { ready_.push_back(std::move(made)); };
  try {
    while (ready_.empty() && !is_exhausted_) advance(keep);
  } catch (...) {
    is_forfeit_ = true;
    used_by_ = "a read that failed";
    throw;
  }
  if (ready_.empty()) return false;
  batch = std::move(ready_.front());
  ready_.pop_front();
  return true;
}

std::vector<ScheduledStep> Cursor::scheduled_steps() const {
  std::vector<ScheduledStep> scheduled;
  for (size_t i = 0; i < steps_.size(); ++i) {
    scheduled.push_back({steps_[i].get(), &wanted_[i + 1],
                         concurrency_[i] == Concurrency::Parallel ? nullptr : stages_[i].get()});
  }
  return scheduled;
}

void Cursor::read_ahead(size_t rows) {
  const size_t threads = affordable_threads(workspace.services);
  if (!used_by_.empty() || threads <= 1 || feed_->row_count().value_or(UINT64_MAX) <= workspace.morsel_rows)
    return;
  const bool is_alone = begin() == Concurrency::Alone;
  const std::unique_ptr<Cursor, void (*)(Cursor*)> ending(this, [](Cursor* cursor) { cursor->end(); });
  narrow(FieldSet::all());
  catch_up();
  std::atomic<size_t> made = 0;
  for (const Batch& batch : ready_) made += active_count(batch);
  if (is_alone || is_exhausted_ || is_in_morsel_ || made >= rows) return;
  // One who takes whole batches will come back for more, and each start of the threads has a cost.
  if (rows >= workspace.services.batch_rows) rows = std::max(rows, 16 * workspace.morsel_rows);
  const Ref<Step> keep = ordered_consumer(FieldSet::all(), [&](const Batch& batch) {
    ready_.push_back({active_members(batch)});
    made += ready_.back().members.size();
  })[0];
  const FieldSet nothing;
  const std::unique_ptr<Stage> stage = keep->open(nothing);
  std::vector<ScheduledStep> steps = scheduled_steps();
  steps.push_back({keep.get(), &nothing, stage.get()});
  LeadingMorsels source(*feed_, [&] { return made < rows; });
  try {
    run_in_parallel(workspace.services, source, wanted_[0], steps, next_morsel_, threads);
  } catch (...) {
    is_forfeit_ = true;
    used_by_ = "a read that failed";
    throw;
  }
}

void Cursor::drain(const Steps& last, const std::string& user) {
  if (is_forfeit_) require_unused();
  const bool was_used = !used_by_.empty();
  size_t added = last.size();
  if (is_being_read_) fail("a cursor cannot be read by one of its own steps");
  steps_.insert(steps_.end(), last.begin(), last.end());
  const auto restore = [&] {
    end();
    steps_.resize(steps_.size() - added);
    close(user);
  };
  try {
    const bool is_alone = begin() == Concurrency::Alone || workspace.value_by_value;
    narrow({});
    added = std::min(added, steps_.size());  // The feed may have taken a filter from among them.
    is_exhausted_ = is_exhausted_ || was_used;
    const bool is_unread = !has_started_ && !is_exhausted_;
    catch_up();
    Services& services = workspace.services;
    const Flow::Outlet discard = [](const Batch&) {};
    const auto read_here = [&] {
      const size_t threads = is_alone ? 1 : affordable_threads(services);
      // A source of one morsel starts no thread.
      const bool is_short =
          feed_->row_count().value_or(UINT64_MAX) <= workspace.morsel_rows && !feed_->is_scattered();
      while (!is_exhausted_ && (is_in_morsel_ || threads <= 1 || is_short)) advance(discard);
      if (!is_exhausted_)
        run_in_parallel(services, *feed_, wanted_[0], scheduled_steps(), next_morsel_, threads);
      while (!is_exhausted_) advance(discard);
    };
    if (const auto& around = workspace.state<DrainHook>().around) {
      around(
          {*feed_, wanted_[0], scheduled_steps(), steps_.size() - added, is_unread, is_alone, next_morsel_},
          read_here);
      std::ranges::fill(positions_, Flow::start_of(next_morsel_));
      for (size_t i = 0; !is_exhausted_ && i < steps_.size(); ++i) flow_from(0, discard).flush(i);
    } else {
      read_here();
    }
  } catch (...) {
    restore();
    is_forfeit_ = true;
    throw;
  }
  restore();
}

Value Cursor::consume(Consumer consumer, const Node& call) {
  require_unused();
  drain(consumer.steps, "cell " + call.origin()->cell);
  return consumer.result();
}

void Cursor::close(const std::string& user) {
  if (is_being_read_) fail("a cursor cannot be closed by one of its own steps");
  if (used_by_.empty()) used_by_ = user;
  ready_.clear();
  stage_pointers_.clear();
  stages_.clear();
  positions_.clear();
  reader_ = nullptr;
  workspace.services.counters.progress = -1;
  if (on_close) std::exchange(on_close, nullptr)();
}

void Cursor::reset() {
  std::shared_ptr<Feed> feed = feed_->again({});
  if (!feed || !std::ranges::all_of(steps_, &Step::is_resettable)) {
    throw Error("this cursor cannot go back to its start", "Make it again.");
  }
  close("");
  feed_ = std::move(feed);
  used_by_.clear();
  wanted_.clear();
  is_forfeit_ = has_started_ = is_in_morsel_ = is_exhausted_ = false;
}

Ref<Cursor> Cursor::hand_over(const std::string& user) {
  require_unused();
  if (is_being_read_) fail("a cursor cannot be read by one of its own steps");
  Ref<Cursor> result = make<Cursor>(workspace, feed_, parts);
  Cursor& heir = *result;
  heir.steps_ = steps_;
  heir.concurrency_ = concurrency_;
  heir.wanted_ = wanted_;
  heir.reader_ = std::move(reader_);
  heir.stages_ = std::exchange(stages_, {});
  heir.stage_pointers_ = std::exchange(stage_pointers_, {});
  heir.positions_ = std::exchange(positions_, {});
  heir.ready_ = std::exchange(ready_, {});
  heir.on_close = std::exchange(on_close, nullptr);
  heir.next_morsel_ = next_morsel_;
  heir.has_started_ = has_started_;
  heir.is_in_morsel_ = is_in_morsel_;
  heir.is_exhausted_ = is_exhausted_;
  used_by_ = user;
  is_forfeit_ = true;
  return result;
}

std::shared_ptr<Feed> Cursor::feed_of(Part part) const {
  if (!leader) return feed_->again(part);
  if (!leader->first_key({}) || feed_->shape.order.empty()) return nullptr;
  return feed_->between(part.index > 0 ? leader->first_key(part) : Value(),
                        leader->first_key({part.index + 1, part.count}));
}

bool Cursor::can_split() const {
  return !has_started_ && parts > 1 && std::ranges::all_of(steps_, &Step::is_divisible) &&
         feed_of({0, parts}) != nullptr;
}

std::vector<Ref<Cursor>> Cursor::split(bool divides) {
  std::vector<Ref<Cursor>> cursors;
  for (size_t index = 0; divides && index < parts; ++index) {
    cursors.push_back(make<Cursor>(workspace, feed_of({index, parts})));
    cursors.back()->steps_ = steps_;
  }
  const Ref<Cursor> whole = hand_over("a fork");
  if (cursors.empty()) cursors.push_back(whole);
  while (cursors.size() < parts)
    cursors.push_back(make<Cursor>(workspace, sequence_feed(workspace, {}, shape().schema)));
  cursors[0]->parts = 1;
  return cursors;
}

bool Cursor::is_shareable() const {
  return !has_started_ && std::ranges::count(concurrency_, Concurrency::Parallel) == std::ssize(concurrency_);
}

bool Cursor::can_seek() const {
  return is_shareable() && feed_->can_seek() && !shape().order.empty() &&
         std::ranges::all_of(steps_, &Step::is_repeatable);
}

std::unique_ptr<Reader> Cursor::open_reader() {
  return std::make_unique<ChainedReader>(feed_->open(wanted_[0]), StageChain(steps_, wanted_));
}

std::unique_ptr<Seeker> Cursor::open_seeker() {
  return std::make_unique<ChainedSeeker>(feed_->open_seeker(wanted_[0]), StageChain(steps_, wanted_));
}

Ref<Schema> Cursor::peek_schema() {
  if (shape().schema) return shape().schema;
  const Reading reading(*this);
  Batch batch;
  if (!pull(batch)) return nullptr;
  unread(batch);
  return schema_of(active_members(batch));
}

std::optional<uint64_t> Cursor::row_count() const {
  return !has_started_ && used_by_.empty() && steps_.empty() ? feed_->row_count() : std::nullopt;
}

Ref<Cursor> cursor_of(Workspace& workspace, const Value& value) {
  if (auto* cursor = value.as_object<Cursor>()) return Ref<Cursor>(cursor);
  if (value.is_null()) return make<Cursor>(workspace, sequence_feed(workspace, {}, nullptr));
  if (!value.is(Type::Sequence)) fail_expected("a cursor or a sequence", value);
  const Sequence& sequence = value.as_sequence();
  const Column& members = sequence.members();
  Ref<Schema> schema = sequence.table() != nullptr ? sequence.table()->shared_schema()
                       : members.holds_records()   ? members.store().shared_schema()
                                                   : nullptr;
  return make<Cursor>(workspace, sequence_feed(workspace, members, std::move(schema)));
}

}  // namespace spl
