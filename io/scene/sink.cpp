#include "scene/sink.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "scree/equipment.hpp"
#include "scree/periodic.hpp"

namespace scree::tools {
namespace {

/// Calls follow(start, end) for lines that cover the way of a body in periodic space. `expected` is roughly its
/// displacement, which tells how often it has gone round the box.
template <class Follow>
void follow_round_box(const World& world, Position from, const Position& to, const Position& expected,
                      const Follow& follow) {
  constexpr double most_legs = 256;
  const PeriodicBox box = *periodic_box(world);
  const Position way = expected + periodic_offset(world, from + expected, to);
  const Position size = box.max - box.min;
  const auto sides = [&](double Position::*axis, bool wraps) { return wraps ? std::abs(way.*axis / size.*axis) : 0; };
  const double most =
      std::max({sides(&Position::x, box.axes.x), sides(&Position::y, box.axes.y), sides(&Position::z, box.axes.z)});
  // Each leg crosses a face at most once, and is followed from both of its ends.
  const double legs = std::min(std::floor(most) + 1, most_legs);
  const Position leg = way / legs;
  const Position centre = box.min + size / 2.0;
  for (auto left = static_cast<int>(legs); left > 0; --left) {
    follow(from, from + leg);
    from = centre + periodic_offset(world, centre, from + leg);
    follow(from - leg, from);
  }
}

}  // namespace

SinkFinder::SinkFinder(std::span<const Sink> sinks) {
  constexpr double far = std::numeric_limits<double>::infinity();
  within_all_ = {{-far, -far, -far}, {far, far, far}};
  for (std::size_t number = 0; number < sinks.size(); ++number) {
    const Sink& sink = sinks[number];
    (sink.outside ? outer_ : inner_).push_back(number);
    if (sink.outside) {
      within_all_ = {highest(within_all_.min, sink.region.min), lowest(within_all_.max, sink.region.max)};
    } else {
      index_.add(sink.region);
    }
  }
  index_.update();
}

bool SinkFinder::count_if_caught(std::span<Sink> sinks, const World& world, BodyId body, const Position& from,
                                 float dt) const {
  const Position to = world.position(body);
  std::size_t first = sinks.size();
  const auto offer = [&](std::size_t number, const Position& start, const Position& end) {
    const Sink& sink = sinks[number];
    if (number < first && sink.catches(start, end) && (world.filter(body).category & sink.mask) != 0) first = number;
  };
  const auto follow = [&](const Position& start, const Position& end) {
    index_.for_each_overlap({lowest(start, end), highest(start, end)},
                            [&](std::size_t inner) { offer(inner_[inner], start, end); });
  };
  if (periodic_box(world)) {
    follow_round_box(world, from, to, vector_cast<double>(world.velocity(body) * dt), follow);
  } else {
    follow(from, to);
  }
  for (std::size_t i = 0; !within_all_.overlaps({to, to}) && i < outer_.size(); ++i) offer(outer_[i], from, to);
  if (first == sinks.size() || world.motion(body) != Motion::Dynamic || !world.is_enabled(body)) return false;
  if (holds_force(world, body)) return false;
  ++sinks[first].count;
  sinks[first].mass += world.mass_properties(body).mass;
  return true;
}

}  // namespace scree::tools
