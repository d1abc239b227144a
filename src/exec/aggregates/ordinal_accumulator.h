// The base of aggregates that keep their values. Numbers, dates and times are kept as ordinals, in whatever
// form the subclass likes. The first value of another kind moves them all to a general accumulator.
#pragma once

#include "expr/aggregate.h"

namespace spl {

class Workers;

class OrdinalAccumulator : public Accumulator {
 public:
  void grow(size_t groups) final;
  void add(const GroupedRows& rows, std::span<const Column> inputs) final;
  // One column, with a list of values for each group.
  std::vector<Column> export_state() final;
  void combine(const GroupedRows& rows, std::span<const Column> state) final;
  [[nodiscard]] size_t bytes() const final { return general_ ? general_->bytes() : ordinal_bytes(); }

  // As combine() of the other's state, without making that. Requires: it is of the same class.
  void merge(const GroupedRows& rows, OrdinalAccumulator& other);

  Workers* workers = nullptr;  // For merge() and result(), if set.

 protected:
  // Its state must start with a column of lists.
  [[nodiscard]] virtual std::unique_ptr<Accumulator> start_general() const = 0;
  // Zero gives all memory back.
  virtual void resize(size_t groups) = 0;
  virtual void add_ordinals(const GroupedRows& rows, const int64_t* ordinals) = 0;
  // The other's group k goes into groups[k]. No two of those are the same.
  virtual void merge_ordinals(const uint32_t* groups, OrdinalAccumulator& other) = 0;
  virtual void append_ordinals(size_t group, Vector<int64_t>& ordinals) const = 0;
  [[nodiscard]] virtual size_t ordinal_bytes() const = 0;

  [[nodiscard]] Column values_of(std::span<const int64_t> ordinals) const;
  // Calls `work(begin, end)` on ranges of groups, side by side if much is kept.
  void in_ranges(size_t groups, const std::function<void(size_t, size_t)>& work) const;

  size_t groups_ = 0;
  std::unique_ptr<Accumulator> general_;

 private:
  // False if values of this type need the general accumulator.
  bool admit(Type type);

  Type type_ = Type::Null;
};

// Takes in all of `other`, whose group k is row k of `rows`. Nothing may be called on `other` after it.
void merge_accumulators(Accumulator& into, const GroupedRows& rows, Accumulator& other, Workers& workers);
// As Accumulator::result().
Column result_using(Workers& workers, Accumulator& accumulator, int variant);

}  // namespace spl
