// A Cursor is a feed and its delayed steps. It is read once: a batch at a time on the calling thread, or all
// that is left on all the threads. Rows and their order are the same either way.
#pragma once

#include <deque>

#include "exec/feed.h"
#include "exec/pipeline.h"

namespace spl {

struct ScheduledStep;

class Cursor final : public Pipeline {
 public:
  // A multicursor has several `parts`. They matter only to `fork`: any cursor runs in parallel.
  Cursor(Workspace& workspace, std::shared_ptr<Feed> feed, size_t parts = 1)
      : Pipeline(workspace), parts(parts), feed_(std::move(feed)) {}

  [[nodiscard]] std::string describe() const override { return parts > 1 ? "multicursor" : "cursor"; }
  [[nodiscard]] std::string_view receiver() const override { return "cs"; }

  Value consume(Consumer consumer, const Node& call) override;
  bool keep_keys_whole() override;
  // Sends what is left through `last`. `user` names the cell for later messages.
  void drain(const Steps& last, const std::string& user);
  // Throws if the cursor has been used up.
  void require_unused() const;

  // Reading by batches lies between begin() and end(); a Reading does that.
  Concurrency begin();
  void end();
  bool pull(Batch& batch);
  // Has all the threads make the next `rows` or so, for pull(). It may meet an error in rows beyond them.
  void read_ahead(size_t rows);
  void unread(Batch batch) { ready_.push_front(std::move(batch)); }
  class Reading {
   public:
    explicit Reading(Cursor& cursor) : cursor_(cursor) { cursor.begin(); }
    ~Reading() { cursor_.end(); }
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;

   private:
    Cursor& cursor_;
  };

  // Moves the rows to a new cursor, for a join or the like to read. This one is then used up.
  [[nodiscard]] Ref<Cursor> hand_over(const std::string& user);
  // Says which fields are wanted of the readers and seekers that are opened next, or of all that is pulled.
  // It does nothing once pulling has started.
  void narrow(const FieldSet& wanted);
  // After begin() and narrow(): whether threads may each open a reader, or a seeker, in place of pull().
  [[nodiscard]] bool is_shareable() const;
  [[nodiscard]] bool can_seek() const;
  [[nodiscard]] std::unique_ptr<Reader> open_reader();
  [[nodiscard]] std::unique_ptr<Seeker> open_seeker();
  // The fields of its records, even if it has to read ahead to see them. Null if it has no record.
  [[nodiscard]] Ref<Schema> peek_schema();
  // The rows that are left, if that is known without reading them.
  [[nodiscard]] std::optional<uint64_t> row_count() const;

  [[nodiscard]] const std::shared_ptr<Feed>& feed() const { return feed_; }

  void close(const std::string& user);
  void reset();
  // Whether its rows can be parted, in step with its leader's if it has one.
  [[nodiscard]] bool can_split() const;
  // The parts, as cursors of their own. This one is then used up. Without `divides`, the first has all the
  // rows.
  [[nodiscard]] std::vector<Ref<Cursor>> split(bool divides);
  [[nodiscard]] bool has_steps() const { return !steps_.empty(); }

  size_t parts;
  std::shared_ptr<const Feed> leader;  // If set, the parts are cut at the keys where its parts are.
  // Called once, when the cursor is used up or closed.
  std::function<void()> on_close;

 private:
  [[nodiscard]] const Shape& input_shape() const override { return feed_->shape; }
  [[nodiscard]] std::shared_ptr<Feed> feed_of(Part part) const;
  void open_stages();
  [[nodiscard]] Flow flow_from(size_t step, const Flow::Outlet& outlet);
  // Sends the source's next batch, or whatever the end of a morsel or of the source releases, to `outlet`.
  void advance(const Flow::Outlet& outlet);
  void catch_up();
  [[nodiscard]] std::vector<ScheduledStep> scheduled_steps() const;

  std::shared_ptr<Feed> feed_;
  std::vector<Concurrency> concurrency_;
  std::vector<FieldSet> wanted_;  // Empty until reading starts or narrow() is called.
  std::unique_ptr<Reader> reader_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::vector<Stage*> stage_pointers_;
  std::vector<uint64_t> positions_;
  uint64_t next_morsel_ = 0;
  std::deque<Batch> ready_;  // They have been through the stages that are open.
  bool has_started_ = false;
  bool is_in_morsel_ = false;
  bool is_exhausted_ = false;
  bool is_being_read_ = false;
  std::string used_by_;
  // Its rows went elsewhere, or were lost to an error, so even `fetch` must not take it to have ended.
  bool is_forfeit_ = false;
};

// A cursor, or a sequence as one.
Ref<Cursor> cursor_of(Workspace& workspace, const Value& value);

// What is true of the rows of them all, order aside.
Shape common_shape(std::span<const Ref<Cursor>> cursors);

// The rows of these cursors, one after another.
std::shared_ptr<Feed> concatenated_feed(std::vector<Ref<Cursor>> cursors);

}  // namespace spl
