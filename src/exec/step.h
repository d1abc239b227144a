// A Step is one delayed operation of a cursor or channel. A Stage does its work on one thread.
#pragma once

#include <functional>

#include "data/stream.h"

namespace spl {

// What is known of a stream's rows before they are read.
struct Shape {
  Ref<Schema> schema;         // Null unless they are known to be records with these fields.
  bool passing = false;       // They are copies, which nobody else can see change.
  std::vector<Symbol> order;  // Fields by which they are known to rise.

  // The same, with the order cut before the first of these fields.
  [[nodiscard]] Shape changing(std::span<const Symbol> fields) const;
};

enum class Concurrency : uint8_t {
  Parallel,  // Each thread has a stage, which gets whole morsels, in no order.
  Ordered,   // One stage gets all the rows, in order, while other steps run beside it.
  Alone,     // It changes something shared, so the whole stream runs on one thread.
};

class Flow;

class Stage {
 public:
  virtual ~Stage() = default;
  // At least one row is active.
  virtual void push(Batch batch, const Flow& flow) = 0;
  // Gives up what it holds back: after each morsel if its step is Parallel, or else after the last.
  virtual void flush(const Flow& /*flow*/) {}
};

// Where a stage sends its rows: on through the stages after it.
class Flow {
 public:
  using Outlet = std::function<void(Batch)>;

  // `positions` has a running count for each stage.
  Flow(std::span<Stage* const> stages, uint64_t* positions, const Outlet& outlet)
      : stages_(stages), positions_(positions), outlet_(outlet) {}

  void emit(Batch batch) const;
  // Flushes stage `index`, through those after it.
  void flush(size_t index) const { stages_[index]->flush(after(index)); }

  // Of the batch that is being pushed. Positions rise along the stream, with gaps between morsels.
  uint64_t position = 0;

  static constexpr uint64_t start_of(uint64_t morsel) { return morsel << 32; }

 private:
  [[nodiscard]] Flow after(size_t index) const {
    return {stages_.subspan(index + 1), positions_ + index + 1, outlet_};
  }

  std::span<Stage* const> stages_;
  uint64_t* positions_;
  const Outlet& outlet_;
};

struct Filter;
class Gatherer;

class Step : public Counted {
 public:
  explicit Step(Shape shape = {}) : shape(std::move(shape)) {}

  // A call that reads rows starts. The answer may depend on which variables exist by now.
  virtual Concurrency begin() = 0;
  // That call is over, and its threads have stopped.
  virtual void end() {}
  // The fields that it needs of its input, to give these of its output.
  [[nodiscard]] virtual FieldSet needs(const FieldSet& wanted) const = 0;
  // Any thread may call it.
  [[nodiscard]] virtual std::unique_ptr<Stage> open(const FieldSet& wanted) = 0;
  // Set if all it does is drop rows, so that a scan could do it instead.
  [[nodiscard]] virtual const Filter* as_filter() const { return nullptr; }
  // Whether each batch is on its own: the step may be left out for rows that nobody wants, or see them twice.
  [[nodiscard]] virtual bool is_repeatable() const { return false; }
  // Whether it can start again with a new stage.
  [[nodiscard]] virtual bool is_resettable() const { return is_repeatable(); }
  // Whether it gives the same rows when it is run on each part of a multicursor.
  [[nodiscard]] virtual bool is_divisible() const { return is_repeatable(); }

  // Adds to `gatherers` whatever keeps this step's results, if those of two processes can be combined.
  virtual bool list_gatherers(std::vector<Gatherer*>& /*gatherers*/) { return false; }

  Shape shape;  // Of its output.
};

using Steps = std::vector<Ref<Step>>;

// The last steps of a stream, and what they make of it.
struct Consumer {
  Steps steps;
  std::function<Value()> result;
};

// A step with no expressions. `push` may emit, and `flush` may be null.
Ref<Step> plain_step(Concurrency concurrency, FieldSet needed, std::function<void(Batch, const Flow&)> push,
                     std::function<void(const Flow&)> flush = nullptr);

// Hands every batch to `take`, in order.
Steps ordered_consumer(FieldSet wanted, std::function<void(const Batch&)> take);

// wanted[i] is what is wanted of the input of steps[i]. The last is `output`.
std::vector<FieldSet> fields_wanted(const Steps& steps, FieldSet output);

size_t active_count(const Batch& batch);
// The same rows, with the others taken out if most are not active.
Batch thinned(Batch batch);
Batch slice(const Batch& batch, size_t begin, size_t size);

}  // namespace spl
