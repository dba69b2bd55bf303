// Adds bodies to a running world, each where nothing else is.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "scene/body_kind.hpp"
#include "scree/world.hpp"

namespace scree::tools {

struct Emitter {
  static constexpr double endless = std::numeric_limits<double>::infinity();
  static constexpr std::uint64_t countless = std::numeric_limits<std::uint64_t>::max();

  std::string name;  ///< if given, the bodies are name[0], name[1], ...
  Region region;     ///< holds the bodies whole
  /// If given, the region is the cylinder inside its box that lies along this axis: 0, 1 or 2.
  std::optional<std::uint8_t> cylinder_axis;
  std::uint64_t seed = 0;
  double rate = endless;  ///< bodies a second
  double start = 0;       ///< s
  double stop = endless;  ///< s
  std::uint64_t count = countless;
  std::vector<BodyKind> mix;

  /// How many bodies are due before this time, if there is room for all.
  [[nodiscard]] std::uint64_t due_before(double seconds) const;
};

/// A running emitter. Its shapes are those of a world.
///
/// What body n is, and each place that is tried for it, follow from the seed, n and the number of the try alone. So
/// nothing carries over from one body to the next, and whoever holds part of a world can draw any body unaided.
struct RunningEmitter {
  Emitter emitter;
  std::vector<Region> rooms;           ///< for each kind, the box that it needs, relative to its frame's origin
  std::vector<double> summed_weights;  ///< for each kind, its weight and those before it

  std::uint64_t emitted = 0;
  double mass = 0;            ///< kg, of those
  std::uint64_t waiting = 0;  ///< bodies that are due, and have found no room so far
  std::uint64_t tries = 0;    ///< that the next body has had

  /// Offers the bodies that are due in the step from `now` to `until`, in seconds, for as long as they find room.
  /// `place` says whether one did, and adds it to a world and to `mass`.
  void emit(double now, double until, const std::function<bool(const BodyDefinition&)>& place);
};

std::vector<BodyId> bodies_in_the_way(const World& world, const BodyDefinition& body);

}  // namespace scree::tools
