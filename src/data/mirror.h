// Keeps a twin of every sequence and store that some values reach, so that two threads can each have their
// own. Twins share their columns' buffers, which are copied on write: a twin of a table costs nothing a row.
#pragma once

#include <array>
#include <list>

#include "data/cycles.h"
#include "data/sequence.h"

namespace spl {

class Mirror {
 public:
  enum Side : uint8_t { kNear, kFar };
  // What stands on the other side for a handle that is no blob.
  using HandleRule = std::function<Value(const Value& handle)>;

  // Twins that may close a cycle are given to their side's collector. That may be null for a side that never
  // gets twins.
  Mirror(CycleCollector* near, CycleCollector* far, HandleRule rule)
      : collectors_{near, far}, rule_(std::move(rule)) {}

  // The same value on the other side.
  Value twin(const Value& value, Side from);
  // Whether a container on that side has changed since it last agreed with its twin.
  [[nodiscard]] bool has_changed(Side side) const;
  [[nodiscard]] bool has_changed_on_both_sides() const;
  // Makes the changes of one side on the other.
  void carry(Side from);
  // Forgets the pairs that these near values do not reach.
  void keep_only(std::span<const Value> roots);

 private:
  // Holding these makes any write move the column's buffers, which shows.
  struct Contents {
    Ref<Schema> schema;
    size_t size = 0;
    std::vector<Column> columns;
  };
  struct Pair {
    std::array<Ref<Counted>, 2> objects;
    std::array<Contents, 2> agreed;
    bool is_filled = false;

    [[nodiscard]] bool has_changed(Side side) const;
  };

  static Contents contents_of(const Counted& container);
  template <class Container, class Make>
  Ref<Container> twin_of(Container& container, Side from, Make make_empty);
  Ref<Store> twin_of(Store& store, Side from);
  Value convert(const Value& value, Side from);
  Column convert(const Column& column, Side from);
  void fill_waiting(Side from);

  std::array<CycleCollector*, 2> collectors_;
  HandleRule rule_;
  std::list<Pair> pairs_;
  std::unordered_map<const Counted*, Pair*> by_object_;
  std::vector<Pair*> waiting_;
  Pair* filling_ = nullptr;
};

// Takes the place of a handle where it cannot work. `why` follows its description in messages.
Value stand_in(const Value& handle, std::string_view why);

}  // namespace spl
