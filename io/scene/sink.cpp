#include "scene/sink.hpp"
#include "scree/periodic.hpp"

#include <algorithm>
#include <limits>

#include "scree/equipment.hpp"

namespace scree::tools {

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

bool SinkFinder::count_if_caught(std::span<Sink> sinks, const World& world, BodyId body, const Position& from) const {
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
  // A body that has been wrapped has left by one face of a periodic box and come in by another.
  if (const Position way = periodic_offset(world, from, to); way != to - from) {
    follow(from, from + way);
    follow(to - way, to);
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
