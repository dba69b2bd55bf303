#include "step/reports/visits.hpp"

#include <algorithm>
#include <limits>

#include "model/bodies/images.hpp"
#include "model/bodies/pair_size.hpp"
#include "step/reports/shape_overlap.hpp"

namespace scree {

class VisitFinder::Pair {
 public:
  Pair(VisitFinder& finder, const Inputs& in, const SensorEvent& pair)
      : finder_(finder),
        in_(in),
        bodies_(in.parts.bodies),
        pair_(pair),
        sensor_(bodies_.slots[pair.sensor.index].index),
        visitor_(bodies_.slots[pair.visitor.index].index),
        is_whole_(bodies_.traits[sensor_].has(Traits::Sensor)),
        slop_(pair_slop(in.tolerances, in.parts.shapes, bodies_.poses[sensor_], bodies_.poses[visitor_])),
        first_(finder.findings.size()) {}

  void run() {
    auto open = std::ranges::lower_bound(in_.open, pair_, {}, &Visit::bodies);
    for (; open != in_.open.end() && open->bodies == pair_; ++open)
      finder_.findings.push_back({{open->bodies, open->trigger, open->children}});
    if (!is_whole_ || finding_for({.bodies = pair_}) == nullptr) sweep();
    find_inside();
    std::ranges::sort(own_findings(), std::less<>(), &Finding::visit);
  }

 private:
  [[nodiscard]] std::span<Finding> own_findings() const { return std::span(finder_.findings).subspan(first_); }

  [[nodiscard]] Finding* finding_for(const Visit& visit) const {
    const auto found = std::ranges::find_if(own_findings(), [&](const Finding& other) { return other.visit == visit; });
    return found != own_findings().end() ? &*found : nullptr;
  }

  Finding& begin(const Visit& visit) const {
    Finding* const found = finding_for(visit);
    return found != nullptr ? *found : finder_.findings.extend(1)[0] = {.visit = visit, .is_new = true};
  }

  [[nodiscard]] bool sees(PiecePair pieces) const {
    const BodyParts& parts = in_.parts;
    if (!bodies_.traits[sensor_].has(Traits::ChildFilters) && !bodies_.traits[visitor_].has(Traits::ChildFilters))
      return true;
    const BodyPart a = parts.of_piece(sensor_, pieces.a);
    const BodyPart b = parts.of_piece(visitor_, pieces.b);
    return parts.is_sensor(a) && !parts.is_sensor(b) && filters_allow(parts.filter(a), parts.filter(b));
  }

  [[nodiscard]] Visit visit_of(PiecePair pieces) const {
    const BodyParts& parts = in_.parts;
    const ChildPair children{parts.child(parts.of_piece(sensor_, pieces.a)),
                             parts.child(parts.of_piece(visitor_, pieces.b))};
    return {pair_, is_whole_ ? none : children.a, children};
  }

  /// Finds the visits that begin in the course of the step.
  void sweep() const {
    const auto latest = [&](PiecePair pieces) -> std::optional<double> {
      if (!sees(pieces)) return std::nullopt;
      const Finding* const finding = finding_for(visit_of(pieces));
      return finding != nullptr ? finding->time : std::numeric_limits<double>::infinity();
    };
    const auto found = [&](PiecePair pieces, double time) {
      const Visit visit = visit_of(pieces);
      begin(visit) = {visit, time, /*is_new=*/true};
      return true;
    };
    const OverlapSearch search{bodies_, in_.parts.shapes, slop_ / 8, latest, found};
    in_.trails.list_legs(bodies_, sensor_, finder_.sensor_legs_);
    in_.trails.list_legs(bodies_, visitor_, finder_.visitor_legs_);
    if (!bodies_.space.is_on()) return sweep_image({}, search);
    for_each_image_near(bodies_, in_.parts.shapes, sensor_, visitor_,
                        reach_of(finder_.sensor_legs_) + reach_of(finder_.visitor_legs_),
                        [&](const Image& image) { sweep_image(image, search); });
  }

  /// m: along each axis, how far a body's surface has been from where it is now, with half of what its images add.
  [[nodiscard]] Position reach_of(std::span<const Leg> legs) const {
    Position reach;
    for (const auto& [path, end] : legs) {
      const double time = end - path.since;
      const double swing = std::min(path.turn_rate() * time, 2.0) * bodies_.poses[path.index].bounding_radius;
      reach += abs(geometry::widen(path.velocity)) * time + Position{swing, swing, swing} +
               bodies_.space.travel_of_images(time / 2);
    }
    return reach;
  }

  /// The image is that of the visitor, as the step ends.
  void sweep_image(const Image& image, const OverlapSearch& search) const {
    const Leg* a = finder_.sensor_legs_.begin();
    const Leg* b = finder_.visitor_legs_.begin();
    while (a != finder_.sensor_legs_.end() && b != finder_.visitor_legs_.end()) {
      const double start = std::max(a->path.since, b->path.since);
      const double end = std::min(a->end, b->end);
      if (start < end) search.find_crossings(a->path, b->path.in(image, finder_.visitor_legs_.back().end), start, end);
      ++(a->end < b->end ? a : b);
    }
  }

  /// A body enters by overlapping and leaves a slop further out, so that one on the edge does not flicker.
  void find_inside() const {
    const auto distance = [&](PiecePair pieces) -> std::optional<double> {
      if (!sees(pieces)) return std::nullopt;
      const Finding* const finding = finding_for(visit_of(pieces));
      if (finding == nullptr) return 0.0;
      return finding->is_inside ? std::nullopt : std::optional(slop_);
    };
    const auto found = [&](PiecePair pieces, double /*time*/) {
      begin(visit_of(pieces)).is_inside = true;
      return !is_whole_;
    };
    OverlapSearch{bodies_, in_.parts.shapes, slop_ / 8, distance, found}.find_near(sensor_, visitor_, slop_);
  }

  VisitFinder& finder_;
  const Inputs& in_;
  const Bodies& bodies_;
  SensorEvent pair_;
  BodyIndex sensor_;
  BodyIndex visitor_;
  bool is_whole_;
  double slop_;
  std::size_t first_;
};

void VisitFinder::test(const Inputs& in, const SensorEvent& pair) { Pair(*this, in, pair).run(); }

}  // namespace scree
