#include "runtime/shared_variables.h"

namespace spl {

SharedVariables::Link::Link(SharedVariables& shared, Workspace& workspace)
    : shared_(shared), workspace_(workspace) {
  mirror_.emplace(&workspace.cycles, &shared.cycles_, [this](const Value& handle) {
    is_faithful_ = false;
    return stand_in(handle, " of an earlier run (env keeps data, but no handles)");
  });
}

SharedVariables::Link::~Link() {
  const std::lock_guard lock(shared_.mutex_);
  mirror_.reset();
  shared_.cycles_.collect();
}

std::vector<Symbol> SharedVariables::Link::rebound_names(const std::set<std::string>& unshared) {
  std::vector<Symbol> names;
  for (const auto& [name, value] : workspace_.globals.entries()) {
    const Value* before = agreed_.find(name);
    if (before == nullptr || !is_same_memory(Column::constant(*before, 1), Column::constant(value, 1)))
      names.push_back(name);
  }
  for (const auto& [name, value] : agreed_.entries()) {
    if (workspace_.globals.find(name) == nullptr) names.push_back(name);
  }
  std::erase_if(names, [&](Symbol name) { return unshared.contains(name.text()); });
  return names;
}

void SharedVariables::Link::give(const std::vector<Symbol>& rebound) {
  if (mirror_->has_changed_on_both_sides()) {
    throw Error(
        "another run changed an env table or sequence while this one did, so this change was not kept",
        "Make such changes between lock(name) and lock@u(name).");
  }
  ++shared_.version_;
  mirror_->carry(Mirror::kNear);
  for (const Symbol name : rebound) {
    if (const Value* old = shared_.variables_.find(name); old != nullptr && old->counted() != nullptr)
      ++shared_.bindings_;
    if (const Value* value = workspace_.globals.find(name)) {
      shared_.variables_.set(name, mirror_->twin(*value, Mirror::kNear));
    } else {
      shared_.variables_.remove(name);
    }
  }
}

void SharedVariables::Link::take(const std::set<std::string>& unshared) {
  mirror_->carry(Mirror::kFar);
  Variables& own = workspace_.globals;
  Variables taken;
  std::vector<Value> roots;
  for (const auto& [name, value] : shared_.variables_.entries()) {
    const Value* mine = own.find(name);
    // A handle works until the end of the run that made it.
    const bool is_own_handle =
        !is_faithful_ && value.is(Type::Object) && mine != nullptr && mine->is(Type::Object);
    taken.set(name, roots.emplace_back(is_own_handle ? *mine : mirror_->twin(value, Mirror::kFar)));
  }
  for (const std::string& text : unshared) {
    const Symbol name(text);
    own.find(name) != nullptr ? taken.set(name, *own.find(name)) : taken.remove(name);
  }
  // In place where it can be, as an expression may hold the address of a variable.
  for (const auto& [name, value] : agreed_.entries()) {
    if (taken.find(name) == nullptr) own.remove(name);
  }
  for (const auto& [name, value] : taken.entries()) own.set(name, value);
  agreed_ = std::move(taken);
  mirror_->keep_only(roots);
  version_ = shared_.version_;
  bindings_ = shared_.bindings_;
}

void SharedVariables::Link::exchange(const std::set<std::string>& unshared) {
  const std::vector<Symbol> rebound = rebound_names(unshared);
  const bool has_news = !rebound.empty() || mirror_->has_changed(Mirror::kNear);
  if (!has_news && version_ == shared_.version_) return;
  const std::lock_guard lock(shared_.mutex_);
  try {
    if (has_news) give(rebound);
    take(unshared);
  } catch (...) {
    is_faithful_ = false;
    throw;
  }
  if (shared_.cycles_.watches_any()) shared_.cycles_.collect();
}

void SharedVariables::Link::forget(Symbol name) {
  workspace_.globals.remove(name);
  agreed_.remove(name);
  version_ = UINT64_MAX;
}

}  // namespace spl
