#include "data/mirror.h"

#include <algorithm>
#include <unordered_set>

#include "data/blob.h"

namespace spl {
namespace {

class StandIn final : public Object {
 public:
  explicit StandIn(std::string description) : description_(std::move(description)) {}
  [[nodiscard]] std::string describe() const override { return description_; }

 private:
  std::string description_;
};

Mirror::Side other(Mirror::Side side) { return side == Mirror::kNear ? Mirror::kFar : Mirror::kNear; }

bool needs_twin(const Value& value) {
  if (!value.is(Type::Object)) return value.is(Type::Record) || value.is(Type::Sequence);
  return value.as_object<Blob>() == nullptr && value.as_object<StandIn>() == nullptr;
}

}  // namespace

Value stand_in(const Value& handle, std::string_view why) {
  return Value(make<StandIn>(fmt::format("{}{}", handle.as_object<Object>()->describe(), why)));
}

Mirror::Contents Mirror::contents_of(const Counted& container) {
  if (const auto* sequence = dynamic_cast<const Sequence*>(&container))
    return {.columns = {sequence->members()}};
  Contents contents;
  if (const auto* store = dynamic_cast<const Store*>(&container)) {
    contents = {store->shared_schema(), store->size()};
    for (size_t field = 0; field < store->schema().size(); ++field)
      contents.columns.push_back(store->column(field));
    return contents;
  }
  const auto& lists = static_cast<const Lists&>(container);
  contents.columns.push_back(lists.members());
  for (uint32_t list = 0; lists.is_edited() && list < lists.size(); ++list)
    contents.columns.push_back(lists.edited(list) != nullptr ? *lists.edited(list) : lists.members_of(list));
  return contents;
}

bool Mirror::Pair::has_changed(Side side) const {
  const Contents now = contents_of(*objects[side]);
  return now.schema != agreed[side].schema || now.size != agreed[side].size ||
         !std::ranges::equal(now.columns, agreed[side].columns, is_same_memory);
}

template <class Container, class Make>
Ref<Container> Mirror::twin_of(Container& container, Side from, Make make_empty) {
  const Side to = other(from);
  if (const auto found = by_object_.find(&container); found != by_object_.end()) {
    Pair& pair = *found->second;
    // Every cycle has a reference to a container that was filled earlier.
    if (pair.is_filled && filling_ != nullptr) {
      collectors_[to]->watch(*pair.objects[to]);
      collectors_[to]->watch(*filling_->objects[to]);
    }
    return Ref<Container>(static_cast<Container*>(pair.objects[to].get()));
  }
  Ref<Container> twin = make_empty();
  Pair& pair = pairs_.emplace_back();
  pair.objects[from] = Ref<Counted>(&container);
  pair.objects[to] = twin;
  by_object_[&container] = by_object_[twin.get()] = &pair;
  waiting_.push_back(&pair);
  return twin;
}

Ref<Store> Mirror::twin_of(Store& store, Side from) {
  return twin_of(store, from, [&] { return make<Store>(store.shared_schema(), store.size(), store.life); });
}

Value Mirror::convert(const Value& value, Side from) {
  if (!needs_twin(value)) return value;
  if (value.is(Type::Object)) return rule_(value);
  if (value.is(Type::Record))
    return Value(Record{twin_of(*value.as_record().store, from).get(), value.as_record().row});
  Sequence& sequence = value.as_sequence();
  return Value(twin_of(sequence, from, [&] {
    return sequence.table() != nullptr ? make<Sequence>(twin_of(*sequence.table(), from)) : make<Sequence>();
  }));
}

Column Mirror::convert(const Column& column, Side from) {
  const size_t size = column.size();
  if (column.is_constant()) return Column::constant(convert(column.constant_value(), from), size);
  const bool is_range = column.form() == Column::Form::Range;
  if (column.type() == Type::Record) {
    Ref<Store> store = twin_of(column.store(), from);
    return is_range ? Column::records(std::move(store), column.first_id(), size)
                    : Column::records(std::move(store), column.array<uint32_t>(), size, column.nulls());
  }
  if (column.type() == Type::Sequence) {
    Lists& lists = column.lists();
    const Column all =
        Column::lists(twin_of(lists, from, [&] { return make<Lists>(lists.offsets(), lists.members()); }));
    return is_range ? all.slice(column.first_id(), size)
                    : all.gather(column.data<uint32_t>(), size, column.nulls());
  }
  Column twin = column;
  for (size_t row = 0; column.is_boxed() && row < size; ++row) {
    if (const Value& value = column.data<Value>()[row]; needs_twin(value))
      twin.set(row, convert(value, from));
  }
  return twin;
}

void Mirror::fill_waiting(Side from) {
  const Side to = other(from);
  while (!waiting_.empty()) {
    filling_ = waiting_.back();
    waiting_.pop_back();
    filling_->is_filled = true;
    const Contents& given = filling_->agreed[from] = contents_of(*filling_->objects[from]);
    std::vector<Column> columns;
    columns.reserve(given.columns.size());
    for (const Column& column : given.columns) columns.push_back(convert(column, from));
    Counted* target = filling_->objects[to].get();
    if (auto* store = dynamic_cast<Store*>(target)) {
      store->reshape(given.schema, columns);
      store->resized(given.size);
    } else if (auto* lists = dynamic_cast<Lists*>(target)) {
      lists->members() = columns[0];
      for (uint32_t list = 0; list + 1 < columns.size(); ++list) lists->edit(list) = columns[list + 1];
    } else {
      static_cast<Sequence*>(target)->edit() = columns[0];
    }
    filling_->agreed[to] = contents_of(*target);
  }
  filling_ = nullptr;
}

Value Mirror::twin(const Value& value, Side from) {
  Value result = convert(value, from);
  fill_waiting(from);
  return result;
}

bool Mirror::has_changed(Side side) const {
  return std::ranges::any_of(pairs_, [&](const Pair& pair) { return pair.has_changed(side); });
}

bool Mirror::has_changed_on_both_sides() const {
  return std::ranges::any_of(
      pairs_, [](const Pair& pair) { return pair.has_changed(kNear) && pair.has_changed(kFar); });
}

void Mirror::carry(Side from) {
  for (Pair& pair : pairs_) {
    if (pair.has_changed(from)) waiting_.push_back(&pair);
  }
  fill_waiting(from);
}

void Mirror::keep_only(std::span<const Value> roots) {
  std::unordered_set<const Counted*> reached;
  std::vector<const Counted*> queue;
  const Counted::Visitor reach = [&](const Counted* object) {
    if (object != nullptr && reached.insert(object).second) queue.push_back(object);
  };
  for (const Value& root : roots) reach(root.counted());
  while (!queue.empty()) {
    const Counted* object = queue.back();
    queue.pop_back();
    object->list_references(reach);
  }
  pairs_.remove_if([&](const Pair& pair) {
    if (reached.contains(pair.objects[kNear].get())) return false;
    for (const Ref<Counted>& object : pair.objects) by_object_.erase(object.get());
    return true;
  });
}

}  // namespace spl
