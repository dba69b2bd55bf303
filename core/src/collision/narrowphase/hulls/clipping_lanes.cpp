#include "collision/narrowphase/hulls/clipping_lanes.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace scree::SCREE_ISA::hulls {
namespace {

/// Corners in the frame of the normal, whose z leaves the reference face. The first is repeated after the last.
using WideOutline = std::array<WideVec3, FaceBatch::most_corners + 1>;

/// How far a point is to the right of the line from `tail` to `head`, times the distance between them.
Lanes right_of(const WideVec3& tail, const WideVec3& head, const WideVec3& p) {
  return (p.x - tail.x) * (head.y - tail.y) - (p.y - tail.y) * (head.x - tail.x);
}

/// A face's plane, as z over x and y.
struct WideSlope {
  WideVec3 terms;

  WideSlope(const WideVec3& normal, const Lanes& offset)
      : terms(WideVec3{-normal.x, -normal.y, offset} * (1.0F / normal.z)) {}

  [[nodiscard]] Lanes z_at(const WideVec3& p) const { return p.x * terms.x + p.y * terms.y + terms.z; }
};

/// Points across the normal, each with its separation as z, or `no_point` if it is absent.
class WideCandidates {
 public:
  explicit WideCandidates(const Lanes& max_separation) : max_separation_(max_separation) {}

  void add(const Mask& wanted, const WideVec3& p, const Lanes& separation) {
    const Mask is_present = wanted & (separation <= max_separation_);
    points_[count_] = {p.x, p.y, select(is_present, separation, no_point)};
    least_ = min(least_, points_[count_].z);
    count_ += any(is_present) ? 1 : 0;
  }

  /// As `widest_points` chooses them.
  [[nodiscard]] std::array<WideVec3, max_points> widest(const Lanes& slop) const {
    const Lanes spacing = 2.0F * slop;
    const WideVec3 a = deepest(slop * 0.25F);
    const Lanes touching = max(a.z, 0.0F) + slop * 0.5F;
    std::array<Lanes, capacity> weights;
    for (std::size_t i = 0; i < count_; ++i)
      weights[i] = select(points_[i].z < no_point, 1.0F / (spacing + max(points_[i].z - touching, 0.0F)), 0.0F);

    const auto best = [&](const WideVec3& previous, const Lanes& least_gain, const auto& gain_of) {
      WideVec3 chosen{a.x, a.y, no_point};
      Lanes to_beat = select(previous.z < no_point, 0.0F, std::numeric_limits<float>::infinity());
      for (std::size_t i = 0; i < count_; ++i) {
        const Lanes gain = gain_of(points_[i]);
        const Lanes score = select(gain > least_gain, gain * weights[i], 0.0F);
        const Mask wins = score > to_beat;
        chosen = select(wins, points_[i], chosen);
        to_beat = select(wins, score * 1.0002F, to_beat);
      }
      return chosen;
    };
    const auto distance = [&](const WideVec3& p) {
      return sqrt((p.x - a.x) * (p.x - a.x) + (p.y - a.y) * (p.y - a.y));
    };
    const WideVec3 b = best(a, spacing, distance);
    const Lanes sliver = spacing * distance(b);
    const WideVec3 c = best(b, sliver, [&](const WideVec3& p) { return abs(right_of(a, b, p)); });
    if (!any(c.z < no_point)) return {a, b, c, c};
    const Lanes inwards = right_of(a, b, c);
    const WideVec3 d = best(c, max(sliver, spacing * distance(c)), [&](const WideVec3& p) {
      const Lanes first = times_sign(right_of(a, b, p), inwards);
      const Lanes second = times_sign(right_of(c, a, p), inwards);
      return max(-min(first, second), first + second - abs(inwards));
    });
    return {a, b, c, d};
  }

 private:
  static constexpr std::size_t capacity = 3 * FaceBatch::most_corners;

  [[nodiscard]] WideVec3 deepest(const Lanes& tie) const {
    WideVec3 chosen{0.0F, 0.0F, no_point};
    Lanes furthest = lowest_float;
    const Lanes limit = min(least_ + tie, max_separation_);
    for (std::size_t i = 0; i < count_; ++i) {
      const Lanes along = select(points_[i].z <= limit, points_[i].x + 0.37F * points_[i].y, lowest_float);
      chosen = select(along > furthest, points_[i], chosen);
      furthest = max(along, furthest);
    }
    return chosen;
  }

  std::array<WideVec3, capacity> points_;
  std::size_t count_ = 0;
  Lanes max_separation_;
  Lanes least_ = no_point;
};

/// The first `count` edges of the incident face, cut to the reference face, which is widened by `tie`.
void add_cut_edges(const WideOutline& incident, const WideOutline& reference, std::size_t count,
                   const Lanes& incident_count, const WideSlope& floor, const Lanes& tie, WideCandidates& candidates) {
  std::array<std::array<Lanes, FaceBatch::most_corners>, FaceBatch::most_corners + 1> outside;
  for (std::size_t side = 0; side < count; ++side) {
    const WideVec3& tail = reference[side];
    const WideVec3& head = reference[side + 1];
    const Lanes widening = tie * (abs(head.x - tail.x) + abs(head.y - tail.y));
    for (std::size_t i = 0; i < count; ++i) outside[i][side] = right_of(tail, head, incident[i]) - widening;
    outside[count][side] = outside[0][side];
  }
  for (std::size_t i = 0; i < count; ++i) {
    Lanes enter = 0.0F;
    Lanes leave = select(incident_count > static_cast<float>(i), 1.0F, -1.0F);
    for (std::size_t side = 0; side < count; ++side) {
      const Lanes& tail_out = outside[i][side];
      const Lanes& head_out = outside[i + 1][side];
      const Lanes crossing = tail_out / (tail_out - head_out);
      enter = select(tail_out > 0.0F, max(enter, select(head_out > 0.0F, 2.0F, crossing)), enter);
      leave = select(head_out > 0.0F, min(crossing, leave), leave);
    }
    const auto add = [&](const Mask& wanted, const Lanes& fraction) {
      const WideVec3 p = incident[i] + (incident[i + 1] - incident[i]) * fraction;
      candidates.add(wanted, p, p.z - floor.z_at(p));
    };
    add(enter <= leave, enter);
    // An uncut head is the next edge's tail.
    add((enter < leave) & (leave < 1.0F), leave);
  }
}

}  // namespace

inline void FaceBatch::Polygon::set(const HullView& hull, std::size_t face) {
  const std::span<const std::uint16_t> indices = hull.geometry.face_vertices[face];
  for (std::size_t i = 0; i < most_corners; ++i) {
    const Vec3 corner = hull.vertex(indices[i < indices.size() ? i : 0]);
    corners[i] = {corner.x, corner.y, corner.z, 0};
  }
  const Vec3 normal = hull.normal(face);
  plane = {normal.x, normal.y, normal.z, hull.offset(face)};
}

bool FaceBatch::add(std::size_t lane, const HullView& a, const HullView& b, const FacePair& faces, float separation) {
  const std::size_t face_a = faces.reference_is_b ? faces.incident : faces.reference;
  const std::size_t face_b = faces.reference_is_b ? faces.reference : faces.incident;
  const std::size_t count_a = a.geometry.face_vertices[face_a].size();
  const std::size_t count_b = b.geometry.face_vertices[face_b].size();
  if (std::max(count_a, count_b) > most_corners) return false;
  Entry& entry = entries_[lane];
  entry.a.set(a, face_a);
  entry.b.set(b, face_b);
  entry.facts = {separation, faces.reference_is_b ? -1.0F : 1.0F,
                 static_cast<float>(faces.reference_is_b ? count_a : count_b), 0};
  corner_count_ = std::max({corner_count_, count_a, count_b});
  lanes_ |= 1U << lane;
  return true;
}

SCREE_CALLED_KERNEL std::uint32_t FaceBatch::clip(const PartPairs& pairs, ManifoldLanes& manifolds) const {
  if (lanes_ == 0) return 0;
  PerLane<const Entry*> entries;
  for (std::size_t lane = 0; lane < lane_count; ++lane)
    entries[lane] = &entries_[(lanes_ >> lane & 1U) != 0 ? lane : static_cast<std::size_t>(std::countr_zero(lanes_))];
  const Quad facts = gather([&](std::size_t lane) { return &entries[lane]->facts; });
  const Mask is_used = mask_of(lanes_);
  const Mask swaps = facts[1] < 0.0F;

  // The frame stands at B's origin.
  const WideVec3 up = manifolds.normal * facts[1];
  const Tangents tangents = tangents_of(up);
  const WideBasis frame{tangents.first, tangents.second, up};
  const WideBasis axes = basis_of(pairs.rotation);
  const WideBasis frame_in_b{unrotate(axes, frame.x), unrotate(axes, frame.y), unrotate(axes, frame.z)};
  WideOutline reference;
  WideOutline incident;
  for (std::size_t i = 0; i < corner_count_; ++i) {
    const WideVec3 of_a = xyz(gather([&](std::size_t lane) { return &entries[lane]->a.corners[i]; }));
    const WideVec3 of_b = xyz(gather([&](std::size_t lane) { return &entries[lane]->b.corners[i]; }));
    const WideVec3 on_a = unrotate(frame, of_a - pairs.offset);
    const WideVec3 on_b = unrotate(frame_in_b, of_b);
    reference[i] = select(swaps, on_b, on_a);
    incident[i] = select(swaps, on_a, on_b);
  }
  reference[corner_count_] = reference[0];
  incident[corner_count_] = incident[0];
  const Quad plane_a = gather([&](std::size_t lane) { return &entries[lane]->a.plane; });
  const Quad plane_b = gather([&](std::size_t lane) { return &entries[lane]->b.plane; });
  const WideVec3 normal_a = unrotate(frame, xyz(plane_a));
  const WideVec3 normal_b = unrotate(frame_in_b, xyz(plane_b));
  const Lanes offset_a = plane_a[3] - dot(xyz(plane_a), pairs.offset);
  const WideSlope floor(select(swaps, normal_b, normal_a), select(swaps, plane_b[3], offset_a));
  const WideVec3 incident_normal = select(swaps, normal_a, normal_b);
  const WideSlope ceiling(incident_normal, select(swaps, offset_a, plane_b[3]));

  const Lanes max_separation = pairs.margin + max(-dot(pairs.displacement, manifolds.normal), 0.0F);
  // An unused lane has another's faces with its own normal, so its separations can be anything.
  WideCandidates candidates(select(is_used, max_separation, std::numeric_limits<float>::quiet_NaN()));
  add_cut_edges(incident, reference, corner_count_, facts[2], floor, pairs.slop * (1.0F / 32), candidates);
  for (std::size_t i = 0; i < corner_count_; ++i) {
    // A face seen edge on covers nothing that its edges have not given, and its height is ill-conditioned.
    Mask is_covered = incident_normal.z < -0.01F;
    for (std::size_t side = 0; side < corner_count_; ++side)
      is_covered = is_covered & (right_of(incident[side], incident[side + 1], reference[i]) >= 0.0F);
    candidates.add(is_covered, reference[i], ceiling.z_at(reference[i]) - reference[i].z);
  }

  const std::array<WideVec3, max_points> points = candidates.widest(pairs.slop);
  for (std::size_t i = 0; i < max_points; ++i) {
    const WideVec3& p = points[i];
    const Mask is_present = p.z < no_point;
    const WideVec3 position = rotate(frame, WideVec3{p.x, p.y, floor.z_at(p) + select(swaps, 0.0F, p.z)});
    manifolds.point[i] = select(is_present, position, manifolds.point[i]);
    manifolds.separation[i] = select(is_present, p.z, manifolds.separation[i]);
  }
  return bits(points[0].z > facts[0] + pairs.slop) & lanes_;
}

}  // namespace scree::SCREE_ISA::hulls
