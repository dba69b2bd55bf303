#include "scene/emitter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "scree/queries.hpp"

namespace scree::tools {
namespace {

/// A body that finds no room keeps its turn, so that a crowded region does not favour small ones.
constexpr std::uint64_t least_tries_a_step = 32;

/// A step's length is a float, so sixty sixtieths are a little over a second. They should not count as more.
constexpr double rounding = 1e-7;

/// Stream 0 chooses a body's kind, and stream t gives the place for its t-th try.
Random stream_of(std::uint64_t seed, std::uint64_t body, std::uint64_t stream) {
  return Random(Random(Random(Random(seed).bits() ^ body).bits() ^ stream).bits());
}

/// Moves a point of the box around a cylinder to a random one in the cylinder, as far along the axis.
Position in_cylinder(const Position& point, const Position& half_extents, int axis, Random& random) {
  for (;;) {
    Position unit = random.in_box({1, 1, 1});
    const auto along = std::array{&Position::x, &Position::y, &Position::z}[axis];
    unit.*along = 0;
    if (dot(unit, unit) > 1) continue;
    Position moved{unit.x * half_extents.x, unit.y * half_extents.y, unit.z * half_extents.z};
    moved.*along = point.*along;
    return moved;
  }
}

BodyDefinition draw(const Emitter& emitter, const BodyKind& kind, const Region& room, Random random) {
  const Position centre = emitter.region.centre();
  BodyDefinition body = kind.draw(room, centre, emitter.region.size(), random);
  if (emitter.cylinder_axis) {
    const Position middle = centre - kind.offset(room, body);
    const Position play = highest(emitter.region.size() - room.size(), {}) * 0.5;
    body.position = middle + in_cylinder(body.position - middle, play, *emitter.cylinder_axis, random);
  }
  return body;
}

}  // namespace

std::vector<BodyId> bodies_in_the_way(const World& world, const BodyDefinition& body) {
  if (body.shape == ShapeId{}) return {};
  return overlap_shape(world, {body.shape, body.position, body.orientation});
}

std::uint64_t Emitter::due_before(double seconds) const {
  const double elapsed = std::min(seconds * (1 - rounding), stop * (1 - 1e-14)) - start;
  if (!(elapsed > 0)) return 0;
  const double due = std::ceil(rate * elapsed);
  return due < static_cast<double>(count) ? static_cast<std::uint64_t>(due) : count;
}

void RunningEmitter::emit(double now, double until, const std::function<bool(const BodyDefinition&)>& place) {
  const std::uint64_t due = emitter.due_before(until);
  if (now * (1 + rounding) >= emitter.stop && emitted + waiting >= due) return;
  waiting = due - std::min(due, emitted);

  // Each success earns a further try, so a large batch is not held up by one unlucky body, and a full region is cheap.
  std::uint64_t patience = least_tries_a_step;
  for (std::uint64_t failures = 0; waiting > 0 && failures < patience;) {
    const double share = stream_of(emitter.seed, emitted, 0).uniform() * summed_weights.back();
    const auto kind = static_cast<std::size_t>(
        std::upper_bound(summed_weights.begin(), summed_weights.end() - 1, share) - summed_weights.begin());
    const BodyDefinition drawn =
        draw(emitter, emitter.mix[kind], rooms[kind], stream_of(emitter.seed, emitted, ++tries));
    if (!place(drawn)) {
      ++failures;
      continue;
    }
    ++emitted;
    --waiting;
    ++patience;
    tries = failures = 0;
  }
}

}  // namespace scree::tools
