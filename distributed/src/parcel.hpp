// What parcel.cpp, the encoding of a migration packet, sees of the core.
#pragma once

#include "ranks/migration_packet.hpp"

namespace scree::distributed {

using Roster = GlobalIdMap;
using Share = RankState;

}  // namespace scree::distributed
