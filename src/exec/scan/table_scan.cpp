#include "exec/scan/table_scan.h"

#include "data/order.h"
#include "exec/row_step.h"
#include "exec/scan/scan_reader.h"

namespace spl {
namespace {

constexpr size_t kFewGroups = 8;

class ScanFeed final : public Feed {
 public:
  ScanFeed(Workspace& workspace, ScanPlan plan, uint64_t begin, uint64_t end)
      : workspace_(workspace), plan_(std::move(plan)), begin_(begin), end_(end), next_(begin) {
    const StoredFields& fields = *plan_.fields;
    std::vector<Symbol> names;
    for (const size_t field : plan_.outputs) names.push_back(fields.schema->names()[field]);
    std::vector<size_t> key;
    for (const size_t field : fields.key) {
      const auto output = std::ranges::find(plan_.outputs, field);
      if (output == plan_.outputs.end()) break;
      key.push_back(output - plan_.outputs.begin());
      shape.order.push_back(names[key.back()]);
    }
    if (key.size() < fields.key.size()) key.clear();
    const bool has_time_key = !key.empty() && fields.snapshot->definition().schema->has_time_key();
    shape.schema = make<Schema>(std::move(names), std::move(key), has_time_key);
    shape.passing = true;
    for (const ScanFilter& filter : plan_.filters) {
      if (filter.replaces_field()) shape = shape.changing({&fields.schema->names()[filter.field], 1});
      shape = after_writes(shape, fields.schema.get(), Nodes(&filter.filter.condition, 1),
                           *filter.filter.context);
    }
  }

  Concurrency begin() override {
    prepared_ = std::make_shared<PreparedScan>(plan_, workspace_.value_by_value);
    return prepared_->is_alone ? Concurrency::Alone : Concurrency::Parallel;
  }

  bool take_filter(const Filter& filter) override {
    // The step saw the output, where the scan sees every stored field.
    const Mentions mentions(Nodes(&filter.condition, 1));
    const auto is_hidden = [&](Symbol name) {
      return plan_.fields->schema->find(name) && !shape.schema->find(name);
    };
    if (mentions.uses_member || mentions.fields.is_all() || std::ranges::any_of(mentions.names, is_hidden))
      return false;
    add_conditions(plan_.filters, filter);
    begin();
    return true;
  }

  bool keep_keys_whole() override { return keeps_keys_whole_ = true; }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    return std::make_unique<Morsels>(*this, wanted);
  }
  [[nodiscard]] bool can_seek() const override { return !shape.order.empty() && !prepared_->is_alone; }
  std::unique_ptr<Seeker> open_seeker(const FieldSet& wanted) override {
    return std::make_unique<Keys>(*this, wanted);
  }
  [[nodiscard]] std::optional<uint64_t> row_count() const override {
    return plan_.filters.empty() ? std::optional(end_ - begin_) : std::nullopt;
  }

  [[nodiscard]] std::shared_ptr<Feed> again(Part part) const override {
    ScanColumns reader(*plan_.fields);
    return over(cut(reader, begin_ + part.begin(end_ - begin_)),
                cut(reader, begin_ + part.end(end_ - begin_)));
  }

  [[nodiscard]] std::optional<Value> first_key(Part part) const override {
    if (plan_.fields->key.empty()) return std::nullopt;
    ScanColumns reader(*plan_.fields);
    const uint64_t row = cut(reader, begin_ + part.begin(end_ - begin_));
    return row < end_ ? std::optional(reader.leading_key(row)) : std::nullopt;
  }

  [[nodiscard]] std::shared_ptr<Feed> between(const std::optional<Value>& low,
                                              const std::optional<Value>& high) const override {
    if (plan_.fields->key.empty()) return nullptr;
    ScanColumns reader(*plan_.fields);
    const auto row_of = [&](const std::optional<Value>& key) {
      return key ? std::clamp(reader.bound(*key, false), begin_, end_) : end_;
    };
    return over(row_of(low), row_of(high));
  }

  [[nodiscard]] uint64_t size() const { return end_ - begin_; }
  [[nodiscard]] bool is_scattered() const override {
    return plan_.fields->snapshot->group_count() > kFewGroups;
  }

 private:
  class Morsels final : public Reader {
   public:
    Morsels(ScanFeed& feed, const FieldSet& wanted)
        : feed_(feed), reader_(feed.workspace_, feed.plan_, feed.shape.schema, feed.prepared_, wanted) {}

    bool claim() override {
      const uint64_t begin = feed_.next_;
      if (begin >= feed_.end_) return false;
      const Snapshot& snapshot = reader_.columns().own().snapshot();
      const size_t groups = feed_.groups_in_morsel();
      uint64_t end =
          std::min({snapshot.group_start(std::min(snapshot.group_of(begin) + groups, snapshot.group_count())),
                    begin + 2 * groups * feed_.workspace_.morsel_rows, feed_.end_});
      if (feed_.keeps_keys_whole_ && !ends_key(end)) end = feed_.cut(reader_.columns(), end);
      reader_.start(begin, feed_.next_ = end);
      feed_.workspace_.services.counters.progress =
          static_cast<double>(end - feed_.begin_) / static_cast<double>(feed_.end_ - feed_.begin_);
      return true;
    }

    bool next(Batch& batch) override {
      while (!reader_.is_done()) {
        if (reader_.read(batch)) return true;
      }
      return false;
    }

   private:
    // Whether summaries alone show that the key changes before this row.
    bool ends_key(uint64_t row) {
      const size_t field = feed_.plan_.fields->key[0];
      if (row == feed_.end_ || field >= feed_.plan_.fields->own_count) return row == feed_.end_;
      StoredRows& rows = reader_.columns().own();
      const BlockSummary before = rows.summary(field, rows.place_of(row - 1));
      const BlockSummary after = rows.summary(field, rows.place_of(row));
      return !before.max.is_null() && after.nulls == 0 && compare(before.max, after.min) < 0;
    }

    ScanFeed& feed_;
    ScanReader reader_;
  };

  class Keys final : public Seeker {
   public:
    Keys(ScanFeed& feed, const FieldSet& wanted)
        : feed_(feed), reader_(feed.workspace_, feed.plan_, feed.shape.schema, feed.prepared_, wanted) {
      rewind();
    }

    void rewind() override {
      reader_.start(feed_.begin_, feed_.begin_);
      last_key_.reset();
      stride_ = 0;
    }

    bool next(Batch& batch, const Value& low, const Value& high) override {
      while (!last_key_ || compare(*last_key_, high) <= 0) {
        feed_.workspace_.services.cancel.check();
        if ((!last_key_ || compare(*last_key_, low) < 0) && skip_to(low)) stride_ = 0;
        if (reader_.is_done() && !go_on(high)) return false;
        const bool has_rows = reader_.read(batch);
        last_key_ = reader_.columns().leading_key(reader_.row() - 1);
        if (has_rows && compare(*last_key_, low) >= 0) return true;
      }
      return false;
    }

   private:
    bool skip_to(const Value& low) {
      const uint64_t row = std::min(reader_.columns().block_bound(low, false, reader_.row()), feed_.end_);
      if (row <= reader_.row()) return false;
      feed_.workspace_.services.counters.blocks_skipped += (row - reader_.row()) / kBlockRows;
      reader_.start(row, row);
      return true;
    }

    // While no block is skipped, it fetches further and further ahead.
    bool go_on(const Value& high) {
      const uint64_t row = reader_.row();
      const uint64_t end = reader_.columns().block_bound(high, true, row);
      if (row >= std::min(end, feed_.end_)) return false;
      reader_.start(row, std::min(end + stride_, feed_.end_));
      stride_ = std::min<uint64_t>(2 * stride_ + kBlockRows, 3 * kBlockRows);
      return true;
    }

    ScanFeed& feed_;
    ScanReader reader_;
    std::optional<Value> last_key_;
    uint64_t stride_ = 0;
  };

  // Each morsel of an attached table fetches its parents' blocks for itself, and neighbours share some. Only
  // filtered rows come in long morsels, as a step that needs order may have to hold a whole one.
  [[nodiscard]] size_t groups_in_morsel() const {
    constexpr uint64_t kLongMorsel = 4;
    constexpr uint64_t kLeastMorsels = 64;
    const bool is_long = plan_.fields->snapshot->parent() && !plan_.filters.empty() &&
                         end_ - begin_ >= kLeastMorsels * kLongMorsel * kGroupRows;
    return is_long ? kLongMorsel : 1;
  }

  [[nodiscard]] std::shared_ptr<Feed> over(uint64_t begin, uint64_t end) const {
    auto feed = std::make_shared<ScanFeed>(workspace_, plan_, begin, std::max(begin, end));
    feed->keeps_keys_whole_ = keeps_keys_whole_;
    return feed;
  }

  // The first row from `row` on where a part may start.
  [[nodiscard]] uint64_t cut(ScanColumns& reader, uint64_t row) const {
    const StoredFields& fields = *plan_.fields;
    if (row == begin_ || row == end_ ||
        (fields.key.empty() && !fields.snapshot->definition().whole_leading_keys))
      return row;
    const Value key = reader.leading_key(row - 1);
    if (!fields.key.empty()) return std::min(reader.bound(key, true), end_);
    while (row < end_ && equal(reader.leading_key(row), key)) ++row;
    return row;
  }

  Workspace& workspace_;
  ScanPlan plan_;
  std::shared_ptr<const PreparedScan> prepared_;
  uint64_t begin_;
  uint64_t end_;
  uint64_t next_;
  bool keeps_keys_whole_ = false;
};

}  // namespace

StoredFields::StoredFields(std::shared_ptr<const Snapshot> given, const std::vector<std::string>& children)
    : snapshot(std::move(given)), own_count(snapshot->definition().schema->size()) {
  const Schema& own = *snapshot->definition().schema;
  std::vector<Symbol> names = own.names();
  if (const std::shared_ptr<const Snapshot> parent = snapshot->parent()) {
    const Schema& inherited = *parent->definition().schema;
    for (size_t field = 0; field < inherited.size(); ++field) {
      if (own.find(inherited.names()[field])) continue;
      parent_fields.push_back(field);
      names.push_back(inherited.names()[field]);
    }
    for (const size_t field : inherited.key())
      key.push_back(own_count + (std::ranges::find(parent_fields, field) - parent_fields.begin()));
  }
  defaults = key;
  for (size_t field = 0; field < snapshot->definition().visible_fields(); ++field) defaults.push_back(field);
  key.insert(key.end(), own.key().begin(), own.key().end());
  for (const std::string& child : children) {
    if (snapshot->child(child) && std::ranges::find(names, Symbol(child)) == names.end())
      names.emplace_back(child);
  }
  schema = make<Schema>(std::move(names));
}

void add_conditions(std::vector<ScanFilter>& filters, const Filter& filter) {
  const Node& node = *filter.condition;
  if (!node.is(Expression::Kind::Binary) || node.syntax().op != Operator::And)
    return filters.push_back({ScanFilter::Kind::Condition, filter});
  for (const NodeRef& operand : node.operands()) add_conditions(filters, {filter.context, operand.get()});
}

std::optional<uint64_t> scanned_rows(const Feed& feed) {
  const auto* scan = dynamic_cast<const ScanFeed*>(&feed);
  return scan != nullptr ? std::optional(scan->size()) : std::nullopt;
}

std::shared_ptr<Feed> scan_feed(Workspace& workspace, ScanPlan plan) {
  const uint64_t rows = plan.fields->snapshot->rows();
  return std::make_shared<ScanFeed>(workspace, std::move(plan), 0, rows);
}

}  // namespace spl
