#include "model/shapes/lines.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "collision/broadphase/tree_walk.hpp"
#include "model/shapes/custom_geometry.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/mesh_features.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr Chord whole_line{-unbounded, unbounded};
constexpr Chord no_chord{unbounded, -unbounded};

/// Keeps what has rate × t ≤ room.
void clip_chord(Chord& chord, double rate, double room) {
  if (rate > 0) chord.leave = std::min(chord.leave, room / rate);
  if (rate < 0) chord.enter = std::max(chord.enter, room / rate);
  if (rate == 0 && room < 0) chord = no_chord;
}

Chord within_slab(Chord chord, double from, double along, double half) {
  clip_chord(chord, along, half - from);
  clip_chord(chord, -along, half + from);
  return chord;
}

/// The part of a chord on which a t² + 2 b t + c ≤ 0. If that is in two pieces, as on a double cone, the longer.
Chord within_quadric(const Chord& chord, double a, double b, double c) {
  const double discriminant = b * b - a * c;
  if (discriminant <= 0) return a < 0 || (a == 0 && c <= 0) ? chord : no_chord;
  const double q = -(b + std::copysign(std::sqrt(discriminant), b));
  const double low = std::min(q / a, c / q);
  const double high = std::max(q / a, c / q);
  if (a >= 0) return {std::max(chord.enter, low), std::min(chord.leave, high)};
  return low - chord.enter > chord.leave - high ? Chord{chord.enter, std::min(chord.leave, low)}
                                                : Chord{std::max(chord.enter, high), chord.leave};
}

Chord ball_chord(const Position& from, const Position& along, double radius) {
  return within_quadric(whole_line, dot(along, along), dot(from, along), dot(from, from) - radius * radius);
}

/// For the solid about y whose radius is `radius` + `flare` × y.
Chord turned_chord(const Line& line, double radius, double flare, double half_height) {
  const auto& [from, along] = line;
  const double here = radius + flare * from.y;
  const double growth = flare * along.y;
  return within_quadric(
      within_slab(whole_line, from.y, along.y, half_height), along.x * along.x + along.z * along.z - growth * growth,
      from.x * along.x + from.z * along.z - here * growth, from.x * from.x + from.z * from.z - here * here);
}

Chord capsule_chord(const Line& line, double radius, double half_height) {
  Chord whole = no_chord;
  for (const Chord& piece : {turned_chord(line, radius, 0, half_height),
                             ball_chord(line.origin - Position{0, half_height, 0}, line.direction, radius),
                             ball_chord(line.origin + Position{0, half_height, 0}, line.direction, radius)}) {
    if (piece.enter < piece.leave) whole = {std::min(whole.enter, piece.enter), std::max(whole.leave, piece.leave)};
  }
  return whole;
}

Chord hull_chord(const Line& line, const HullGeometry& hull) {
  Chord chord = whole_line;
  for (std::size_t face = 0; face < hull.face_vertices.size() && chord.enter < chord.leave; ++face) {
    const Position normal = vector_cast<double>(element(hull.face_normals.data(), face));
    clip_chord(chord, dot(normal, line.direction), element(hull.face_offsets.data(), face) - dot(normal, line.origin));
  }
  return chord;
}

Chord convex_chord(const Part& part, const Line& line) {
  const Position half = vector_cast<double>(part.half_extents);
  if (part.kind == PartKind::Sphere) return ball_chord(line.origin, line.direction, part.radius);
  if (part.kind == PartKind::Capsule) return capsule_chord(line, part.radius, half.y);
  if (part.kind == PartKind::Hull) return hull_chord(line, *part.hull);
  if (part.kind == PartKind::Box) {
    Chord chord = whole_line;
    for (const std::size_t axis : axes)
      chord = within_slab(chord, component(line.origin, axis), component(line.direction, axis), component(half, axis));
    return chord;
  }
  if (part.curve == Curve::Cylinder) return turned_chord(line, half.x, 0, half.y);
  if (part.curve == Curve::Cone) return turned_chord(line, half.x / 2, -half.x / (2 * half.y), half.y);
  if (part.curve == Curve::Custom) return hull_chord(line, *part.custom->samples);
  return ball_chord(scale(line.origin, reciprocal(half)), scale(line.direction, reciprocal(half)), 1);
}

double fraction_of(double value) { return value - std::floor(value); }

}  // namespace

void find_crossings(const MeshGeometry& mesh, const Line& line, double from, double to, std::vector<Crossing>& found) {
  found.clear();
  const baseline::Beam beam(line.at(from), {}, line.direction * (to - from));
  baseline::walk_in_order(mesh.tree, beam, 1, [&](std::uint32_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const auto turn = [&](const Position& p, const Position& q) {
      return dot(line.direction, cross(p - line.origin, q - line.origin)) > 0;
    };
    if (turn(a, b) != turn(b, c) || turn(b, c) != turn(c, a)) return;
    const Position normal = cross(b - a, c - a);
    const double distance = dot(normal, a - line.origin) / dot(normal, line.direction);
    if (distance >= from && distance <= to) found.push_back({distance, triangle});
  });
  std::ranges::sort(found, {},
                    [](const Crossing& crossing) { return std::pair(crossing.distance, crossing.triangle); });
}

void add_chords(const Part& part, const Line& line, std::vector<Crossing>& scratch, std::vector<Chord>& chords) {
  if (part.kind != PartKind::Mesh) {
    if (const Chord chord = convex_chord(part, line); chord.enter < chord.leave) chords.push_back(chord);
    return;
  }
  const MeshFeatures& features = *part.mesh->features;
  const double middle = dot(vector_cast<double>(features.centre) - line.origin, line.direction);
  const double reach = 1.001 * features.radius + 1e-6 * part.bounding_radius;
  find_crossings(*part.mesh, line, middle - reach, middle + reach, scratch);
  int depth = 0;
  for (std::size_t i = 0; i + 1 < scratch.size(); ++i) {
    const double entering = dot(vector_cast<double>(features.triangles[scratch[i].triangle].inward), line.direction);
    depth += (entering > 0 ? 1 : 0) - (entering < 0 ? 1 : 0);
    if (depth != 0) chords.push_back({scratch[i].distance, scratch[i + 1].distance, depth});
  }
}

double LineLattice::area() const {
  return 4 * component(half_extents, (axis + 1) % 3) * component(half_extents, (axis + 2) % 3) /
         static_cast<double>(count);
}

Line LineLattice::operator[](std::size_t index) const {
  const auto i = static_cast<double>(index);
  const auto shift = static_cast<double>(variant);
  Line line;
  component(line.direction, axis) = 1;
  component(line.origin, (axis + 1) % 3) =
      2 * (i + fraction_of(0.5003 + shift * std::numbers::sqrt2)) / static_cast<double>(count) - 1;
  component(line.origin, (axis + 2) % 3) = 2 * fraction_of((i + 0.5) * std::numbers::phi + shift * std::numbers::e) - 1;
  line.origin = scale(line.origin, half_extents);
  return line;
}

}  // namespace scree
