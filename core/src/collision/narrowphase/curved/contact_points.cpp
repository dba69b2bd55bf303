// Each solid offers a face that lies nearly across the normal, or else its flattest line. The contact points are the
// corners of what the two have in common, seen along the normal.
#include "collision/narrowphase/curved/contact_points.hpp"

#include "collision/narrowphase/primitives/face_overlap.hpp"

namespace scree::SCREE_ISA::curved {
namespace {

using primitives::Flat;
using primitives::Point;
using Points = std::array<Point, max_points>;

// These are in units of the slop.
constexpr float same_depth = 0.3F;
constexpr float same_place = 2;
constexpr float face_widening = 1.0F / 32;  ///< so that a line along a side is not cut by noise

Point select(const Mask& mask, const Point& yes, const Point& no) {
  return {select(mask, yes.position, no.position), select(mask, yes.separation, no.separation)};
}

class PointFinder {
 public:
  PointFinder(const PartPairs& pairs, const Solid& a, const Solid& b, const Normal& normal)
      : pairs_(pairs),
        a_(a),
        b_(b),
        normal_(normal),
        up_(normal.direction),
        radius_(primitives::sizes_of(pairs.b).radius),
        widening_(face_widening * pairs.slop),
        face_a_(a.top_face(up_)),
        face_b_(b.top_face(-up_)),
        line_a_(a.top_line(up_, pairs.slop)),
        line_b_(b.top_line(-up_, pairs.slop)) {}

  [[nodiscard]] ContactPoints run() const {
    const Mask is_near = !normal_.stays_apart;
    const Mask flat_a = is_near & face_a_.looks(up_);
    const Mask flat_b = is_near & face_b_.looks(-up_);
    Points points{Point::absent(), Point::absent(), Point::absent(), Point::absent()};
    const auto offer = [&](const Mask& lanes, const auto& find) {
      if (!any(lanes)) return;
      const auto found = find();
      for (std::size_t i = 0; i < found.size(); ++i) points[i] = select(lanes, found[i], points[i]);
    };
    offer(flat_a & !flat_b, [&] { return line_over_face(); });
    offer(flat_b & !flat_a, [&] { return line_under_face(); });
    offer(flat_a & flat_b, [&] { return face_on_face(); });
    // A line may run beside a face without lying over it.
    const Mask is_flat = least_separation(points) < no_point;
    const Mask reaches_gap = least_separation(points) < normal_.gap + same_depth * pairs_.slop;
    offer(is_near & normal_.on_ridges & !is_flat, [&] { return line_on_line(); });

    // The nearest points go first, unless others are as near.
    const Mask needs_nearest = normal_.on_ridges & (least_separation(points) >= normal_.gap + same_depth * pairs_.slop);
    Point next{normal_.on_b, normal_.gap};
    for (Point& point : points) {
      const Point displaced = point;
      point = select(is_near & needs_nearest, next, point);
      next = displaced.only_if(length_squared(displaced.position - normal_.on_b) > squared_spacing());
    }
    for (Point& point : points) {
      point = Point{select(point.separation < no_point, point.position, WideVec3{0.0F, 0.0F, 0.0F}),
                    max(point.separation, normal_.gap)}
                  .within(primitives::report_limit(pairs_, up_));
    }

    const Mask lacks_face = (dot(face_a_.normal, up_) > least_facing) & !face_a_.is_known;
    const Mask is_proven = (reaches_gap | normal_.on_ridges) & !lacks_face;
    return {points, is_proven, any(pairs_.at_seam) ? pairs_.at_seam & is_inland(flat_a) : pairs_.at_seam};
  }

 private:
  static Lanes least_separation(const Points& points) {
    return min(min(points[0].separation, points[1].separation), min(points[2].separation, points[3].separation));
  }

  [[nodiscard]] Mask is_inland(const Mask& flat_a) const {
    const Lanes sliding = length(pairs_.displacement - up_ * dot(pairs_.displacement, up_));
    const auto is_smooth = [&](const Solid& solid, const Line& line) {
      if (!solid.has_faces()) return normal_.on_ridges;
      const Lanes t = dot(normal_.on_b - line.origin, line.direction);
      const Lanes to_end = min(t - line.from, line.to - t);
      return normal_.on_ridges & (solid.girth(line, t) > 0.0F) & (to_end > sliding + abs(normal_.gap) + pairs_.slop);
    };
    return (flat_a & face_a_.covers(b_.centre(), up_, -(b_.magnitude() + sliding))) |
           (is_smooth(a_, line_a_) & is_smooth(b_, line_b_));
  }

  [[nodiscard]] Lanes squared_spacing() const { return pairs_.slop * pairs_.slop * (same_place * same_place); }

  /// The points at the ends of a line, the deeper first.
  template <class PointAt>
  [[nodiscard]] std::array<Point, 2> ends_of(const Line& line, const PointAt& point_at) const {
    const Point first = point_at(line.from).only_if(line.exists());
    const Point last = point_at(line.to).only_if(line.exists());
    const Mask swaps = last.separation < first.separation - widening_;
    const Mask are_apart = line.to - line.from > same_place * pairs_.slop;
    return {select(swaps, last, first), select(swaps, first, last).only_if(are_apart)};
  }

  [[nodiscard]] std::array<Point, 2> line_over_face() const {
    return ends_of(face_a_.clip(line_b_, up_, widening_), [&](const Lanes& t) {
      return Point{line_b_.at(t), face_a_.height_of(line_b_.at(t), up_) - radius_};
    });
  }

  [[nodiscard]] std::array<Point, 2> line_under_face() const {
    return ends_of(face_b_.clip(line_a_, -up_, widening_), [&](const Lanes& t) {
      const Lanes height = face_b_.height_of(line_a_.at(t), -up_);
      return Point{line_a_.at(t) + up_ * height, height};
    });
  }

  /// Where two rounded lines cross at a narrow angle, a slight tilt sends the contact a long way along them. One point
  /// would let the bodies rock into each other within a step. So there is one more on each side, where the gap has
  /// grown as a parabola.
  [[nodiscard]] std::array<Point, 2> line_on_line() const {
    constexpr float least_cosine = 0.6F;
    constexpr float most_aside = 0.3F;  // of the radius
    const WideVec3 level = line_a_.direction - up_ * dot(line_a_.direction, up_);
    const Lanes per_level = 1.0F / max(length_squared(level), 0.01F);
    const WideVec3 across = cross(up_, level) * sqrt(per_level);
    const WideVec3 start = line_b_.origin - line_a_.origin;
    const Lanes along_start = dot(start, level) * per_level;
    const Lanes along_rate = dot(line_b_.direction, level) * per_level;
    const Lanes aside_start = dot(start, across);
    const Lanes aside_rate = dot(line_b_.direction, across);
    const Mask lie_together = (abs(along_rate) > least_cosine) & (line_a_.from < line_a_.to);
    if (!any(lie_together)) return {Point::absent(), Point::absent()};

    const auto radius_at = [&](const Lanes& t) {
      return a_.girth(line_a_, along_start + along_rate * t) + b_.girth(line_b_, t) + radius_ + pairs_.slop;
    };
    const Lanes nearest = dot(normal_.on_b - line_b_.origin, line_b_.direction);
    const Lanes room = most_aside * radius_at(nearest);
    Line common = line_b_;
    common.keep_below_zero(along_start - line_a_.to, along_rate);
    common.keep_below_zero(line_a_.from - along_start, -along_rate);
    common.keep_below_zero(aside_start - room, aside_rate);
    common.keep_below_zero(-aside_start - room, -aside_rate);
    // Most of the margin is there for recycling. A point that is off to the side matters only if B moves.
    const Lanes most_rise = max(pairs_.margin - 16.0F * pairs_.slop, pairs_.slop) + length(pairs_.displacement);
    return ends_of(common, [&](const Lanes& t) {
      const Lanes aside = aside_start + aside_rate * t;
      const Lanes rise = aside * aside / (2.0F * radius_at(t));
      const Lanes height = dot(line_b_.at(t) - line_a_.at(along_start + along_rate * t), up_);
      return Point{line_b_.at(t), height + rise - radius_}.only_if(lie_together & (rise < most_rise));
    });
  }

  /// B's face is a disc. The candidates are four points of each rim, and the ends of lines that cross the overlap.
  [[nodiscard]] Points face_on_face() const {
    const Tangents tangents = tangents_of(up_);
    const auto flat = [&](const WideVec3& v) { return Flat{dot(v, tangents.first), dot(v, tangents.second)}; };
    primitives::Candidates candidates;
    std::size_t count = 0;
    const auto add_rim = [&](const Solid& solid, const Face& disc, const Face& other, const WideVec3& out_of_other) {
      const WideVec3 first = solid.uphill(-other.normal, pairs_.slop) * disc.radius;
      const WideVec3 second = cross(disc.normal, first);
      for (const WideVec3& arm : {first, -first, second, -second})
        candidates[count++] = {flat(disc.centre + arm), other.covers(disc.centre + arm, out_of_other, widening_)};
    };
    const auto add_ends = [&](const Line& line) {
      const Line part = face_b_.clip(line, -up_, 0.0F);
      candidates[count++] = {flat(line.at(line.clamped(part.from))), part.exists()};
      candidates[count++] = {flat(line.at(line.clamped(part.to))), part.exists()};
    };
    add_rim(b_, face_b_, face_a_, up_);
    if (face_a_.is_disc) {
      add_rim(a_, face_a_, face_b_, -up_);
      for (const Line& line : lens_axes()) add_ends(line);
    } else {
      for (const Line& side : face_a_.sides) add_ends(side);
    }

    const auto slope_of = [&](const Face& face) { return flat(face.normal) * (-1.0F / dot(face.normal, up_)); };
    const Flat slope = slope_of(face_b_) - slope_of(face_a_);
    const Lanes tilt = pairs_.slop / (16.0F * min(face_b_.radius, a_.magnitude()));
    const auto corners = primitives::widest_four(candidates, slope, {tilt, 0.83F * tilt}, same_place * pairs_.slop);
    Points points;
    for (std::size_t i = 0; i < max_points; ++i) {
      const WideVec3 level = tangents.first * corners[i].point.x + tangents.second * corners[i].point.y;
      const WideVec3 on_b = level + up_ * face_b_.height_of(level, -up_);
      points[i] = Point{on_b, face_a_.height_of(on_b, up_)}.only_if(corners[0].present & corners[i].present);
    }
    return points;
  }

  /// Two chords of A's disc: the one towards B's centre, and the one through the points where the rims cross.
  [[nodiscard]] std::array<Line, 2> lens_axes() const {
    const WideVec3 between = face_b_.centre - up_ * face_a_.height_of(face_b_.centre, up_) - face_a_.centre;
    const WideVec3 towards = a_.uphill(between / face_a_.radius, pairs_.slop);
    const Lanes distance = max(dot(between, towards), widening_);
    const Lanes& r = face_a_.radius;
    const Lanes middle = clamp(0.5F * (distance + (r - face_b_.radius) * (r + face_b_.radius) / distance), -r, r);
    const Lanes half = sqrt((r - middle) * (r + middle));
    return {{{face_a_.centre, towards, -r, r},
             {face_a_.centre + towards * middle, cross(face_a_.normal, towards), -half, half}}};
  }

  const PartPairs& pairs_;
  const Solid& a_;
  const Solid& b_;
  const Normal& normal_;
  const WideVec3& up_;
  Lanes radius_;
  Lanes widening_;
  Face face_a_;
  Face face_b_;
  Line line_a_;
  Line line_b_;
};

}  // namespace

SCREE_CALLED_KERNEL ContactPoints find_points(const PartPairs& pairs, const Solid& a, const Solid& b,
                                              const Normal& normal) {
  return PointFinder(pairs, a, b, normal).run();
}

}  // namespace scree::SCREE_ISA::curved
