// Finds up to four corners of the region where a parallelogram covers a rectangle, without branching on any one lane.
// Coordinates are the rectangle's own: it is |x| <= half.x, |y| <= half.y.
#pragma once

#include <array>
#include <cstddef>

#include "collision/narrowphase/primitives/common.hpp"

namespace scree::SCREE_ISA::primitives {

struct Flat {
  Lanes x;
  Lanes y;

  friend Flat operator+(const Flat& a, const Flat& b) { return {a.x + b.x, a.y + b.y}; }
  friend Flat operator-(const Flat& a, const Flat& b) { return {a.x - b.x, a.y - b.y}; }
  friend Flat operator*(const Flat& a, const Lanes& s) { return {a.x * s, a.y * s}; }
  friend Lanes dot(const Flat& a, const Flat& b) { return a.x * b.x + a.y * b.y; }
  friend Lanes cross(const Flat& a, const Flat& b) { return a.x * b.y - a.y * b.x; }
  friend Flat select(const Mask& mask, const Flat& yes, const Flat& no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y)};
  }
};

/// A quantity that varies linearly over the rectangle.
struct Ramp {
  Lanes at_centre;
  Flat slope;

  [[nodiscard]] Lanes at(const Flat& point) const { return at_centre + dot(slope, point); }
};

struct Corner {
  Flat point;
  Mask present;
};

/// Every corner of the overlap is one of the rectangle's four, or an end of one of the parallelogram's clipped sides.
using Candidates = std::array<Corner, 12>;

/// Clips the two sides centre ± aside + t · half_side, |t| <= 1, to the rectangle (Liang and Barsky's method), and
/// writes their four ends.
inline void clip_opposite_sides(const Flat& centre, const Flat& half_side, const Flat& aside, const Flat& half,
                                Corner* ends) {
  const Flat rate{reciprocal(half_side.x), reciprocal(half_side.y)};
  const Flat exit{times_sign(half.x, rate.x), times_sign(half.y, rate.y)};
  const auto clip = [&](const Flat& middle, Corner& first, Corner& last) {
    const Lanes from = max(-min((exit.x + middle.x) * rate.x, (exit.y + middle.y) * rate.y), -1.0F);
    const Lanes to = min(min((exit.x - middle.x) * rate.x, (exit.y - middle.y) * rate.y), 1.0F);
    first = {middle + half_side * min(from, 1.0F), from <= to};
    last = {middle + half_side * max(to, -1.0F), from <= to};
  };
  clip(centre + aside, ends[0], ends[1]);
  clip(centre - aside, ends[2], ends[3]);
}

struct Pick {
  Flat point;
  Lanes score;
};

/// The first of equals.
inline Pick higher(const Pick& first, const Pick& second) {
  return {select(second.score > first.score, second.point, first.point), max(second.score, first.score)};
}

template <class Score>
Pick best_of(const Candidates& candidates, const Score& score_of) {
  const auto pick = [&](std::size_t i) { return Pick{candidates[i].point, score_of(candidates[i])}; };
  const auto best_of_four = [&](std::size_t i) {
    return higher(higher(pick(i), pick(i + 1)), higher(pick(i + 2), pick(i + 3)));
  };
  return higher(higher(best_of_four(0), best_of_four(4)), best_of_four(8));
}

/// Keeps the deepest candidate, one that is far from it and nearly as deep, and the two that then add the most area.
/// Separation grows along `slope`, and `tie_break` is added to that for the first choice. A corner that would widen the
/// figure by less than `merge` is left out.
inline std::array<Corner, max_points> widest_four(Candidates& candidates, const Flat& slope, const Flat& tie_break,
                                                  const Lanes& merge) {
  const Flat uphill = slope + tie_break;
  const Pick first = best_of(
      candidates, [&](const Corner& corner) { return select(corner.present, -dot(uphill, corner.point), -no_point); });
  // From here on points are relative to the first. Absent ones move onto it, where they score nothing.
  for (Corner& corner : candidates) corner.point = select(corner.present, corner.point - first.point, {0.0F, 0.0F});

  // Distance is discounted by height, so that a box that leans on an edge keeps both ends of that edge.
  const Pick second = best_of(candidates, [&](const Corner& corner) {
    const Lanes height = abs(dot(slope, corner.point)) + 0.5F * merge;
    return dot(corner.point, corner.point) / (height * height);
  });
  const Pick third = best_of(candidates, [&](const Corner& corner) { return abs(cross(second.point, corner.point)); });
  // A point outside the triangle adds the area between itself and the side that it is beyond.
  const Lanes winding = times_sign(1.0F, cross(second.point, third.point));
  const Flat to_second = second.point * winding;
  const Flat to_third = third.point * winding;
  const Pick fourth = best_of(candidates, [&](const Corner& corner) {
    const Lanes beyond_second = cross(corner.point, to_second);
    const Lanes beyond_third = cross(to_third, corner.point);
    return max(max(beyond_second, beyond_third), -third.score - beyond_second - beyond_third);
  });

  const Lanes span = sqrt(dot(second.point, second.point));
  const Lanes least_area = span * merge;
  return {{{first.point, first.score > -no_point},
           {first.point + second.point, span > merge},
           {first.point + third.point, third.score > least_area},
           {first.point + fourth.point, fourth.score > least_area}}};
}

}  // namespace scree::SCREE_ISA::primitives
