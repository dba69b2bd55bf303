// Random calls from the whole API, as values that can be played on several worlds.
#pragma once

#include <functional>
#include <vector>

#include "robustness/random_values.hpp"
#include "robustness/transcript.hpp"

namespace scree {

/// What a user keeps beside a world. The lists have some stale handles too.
struct Belongings {
  std::vector<ShapeId> shapes;
  std::vector<BodyId> bodies;
  std::vector<JointId> joints;
  std::vector<Character> characters;
  Packet packet;
  bool has_faulty_field = false;
};

struct Session : Belongings {
  World world;
  Tripwire& tripwire;
  Transcript answers;
};

struct Call {
  enum Kind : std::uint8_t { Plain, Steps, Tries };

  const char* name;
  /// It does no arithmetic of its own, so the host's floating-point mode can show only through the library.
  std::function<void(Session&)> play;
  Kind kind = Plain;
};

Call random_call(RandomValues& random, const Session& session);

}  // namespace scree
