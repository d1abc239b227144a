#include "storage/zones/moving.h"

#include "storage/container.h"
#include "storage/zones/journal.h"

namespace spl::storage {

bool move_zones(Services& services, const std::vector<ZoneMove>& moves, bool replaces) {
  // Nobody may write to these files meanwhile, nor to those that they replace.
  std::vector<std::shared_ptr<File>> locked;
  std::vector<Undo> undos;
  for (const ZoneMove& move : moves) {
    const bool is_replaced = is_taken(services, move.to);
    if (is_replaced && !replaces) return false;
    if (is_replaced) locked.push_back(Container(services, move.to).begin_writing());
    Container source(services, move.from);
    locked.push_back(source.begin_writing());
    undos.push_back(
        {move.to, is_replaced ? Undo::Kind::Replaced : Undo::Kind::Created, source.latest()->found.root});
  }
  write_together(services, undos, [&] {
    for (size_t i = 0; i < moves.size(); ++i) {
      if (undos[i].kind == Undo::Kind::Created && services.files.exists(moves[i].to))
        fail("another writer has just made {}", moves[i].to);
      services.files.link(moves[i].from, moves[i].to);
    }
  });
  for (const ZoneMove& move : moves) services.files.remove(move.from);
  return true;
}

}  // namespace spl::storage
