// How MPI ranks name and hold their bodies. It is for `Domain`, in distributed.hpp.
#pragma once

#include <cstdint>

namespace scree::distributed {

/// Names a body on every rank, for as long as it lives. Its `BodyId` holds only until it moves to another rank.
using GlobalId = std::uint64_t;

/// How a rank's world comes to hold a body.
enum class Tenure : std::uint8_t {
  Own,     ///< a dynamic body, which no other rank owns
  Ghost,   ///< a copy of a neighbour's. Its state is only roughly right, and changes to it are lost.
  Shared,  ///< a static or kinematic body, which every rank holds and must change alike
};

}  // namespace scree::distributed
