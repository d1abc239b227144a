#pragma once

#include <vector>

#include "base/services.h"

namespace spl::storage {

struct ZoneMove {
  std::string from;
  std::string to;
};

// Gives the zones their new names all at once, or not at all. False, with nothing done, if a name is taken
// and `replaces` is not set. Requires: the new names are zones of one group, on the same file system.
bool move_zones(Services& services, const std::vector<ZoneMove>& moves, bool replaces);

}  // namespace spl::storage
