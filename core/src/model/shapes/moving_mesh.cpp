// Gives a mesh the mass and the features that it needs in order to move.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "model/shapes/decimation.hpp"
#include "model/shapes/extent.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/lines.hpp"
#include "model/shapes/mesh_features.hpp"
#include "model/shapes/mesh_shells.hpp"
#include "model/shapes/shape.hpp"
#include "model/shapes/welding.hpp"

namespace scree {
namespace {

/// An open shell weighs as if its thickness were this share of the longest side of the mesh's box.
constexpr double shell_thickness_share = 0.01;

/// Between two unit vectors, to 0.2%, by Huygens's rule from the chords of a half and a quarter of it.
double angle_between(const Position& a, const Position& b) {
  const auto halved = [](double chord) { return chord / std::sqrt(2 + std::sqrt(std::max(4 - chord * chord, 0.0))); };
  const double half = halved(length(a - b));
  return 2 * (8 * halved(half) - half) / 3;
}

class FeatureFinder {
 public:
  /// The shells are found unless they are given.
  FeatureFinder(const Shape& shape, MeshFeatures& features, std::optional<MeshShells> shells = {})
      : part_(shape.parts[0]),
        mesh_(*part_.mesh),
        edges_(mesh_.triangles),
        shells_(shells ? std::move(*shells) : find_shells(mesh_, edges_, part_.bounding_radius)),
        features_(features),
        box_{vector_cast<double>(shape.core.low), vector_cast<double>(shape.core.high)},
        half_((box_.high - box_.low) / 2.0) {
    features.triangles.resize(mesh_.triangles.size());
    features.inward.resize(mesh_.vertices.size());
    for (std::uint32_t triangle = 0; triangle < mesh_.triangles.size(); ++triangle) {
      if (!is_collapsed(mesh_.triangles[triangle])) triangles_.push_back(triangle);
    }
    features.is_closed = std::ranges::all_of(
        triangles_, [&](std::uint32_t i) { return shells_.senses[i] != 0 || shells_.is_buried(i); });
  }

  /// Half the mean thickness of a thin wall is its volume over its area. Bodies that are thinner still, and open
  /// shells, count as having a part of their size, or they would be refined without end.
  [[nodiscard]] float inner_radius() const {
    const double least = features_.radius / (features_.is_closed ? 50.0 : 25.0);
    return static_cast<float>(features_.is_closed ? std::max(1.5 * volume_ / area_, least) : least);
  }

  ShapeProperties run() {
    find_inward();
    // Lines through the mesh need a sphere around it before its centre of mass is known.
    features_.radius = part_.bounding_radius;
    ShapeProperties properties = mass_properties("triangles", integrate(), box_.centre());
    double radius = 0;
    for (const std::uint32_t triangle : triangles_) {
      for (const Position& corner : mesh_.corners(triangle))
        radius = std::max(radius, length(corner - vector_cast<double>(properties.centroid)));
    }
    features_.centre = properties.centroid;
    features_.radius = properties.bounding_radius = round_up(radius);
    features_.half_extents = round_up(box_.half_extents_about(vector_cast<double>(properties.centroid)));
    volume_ = properties.volume;
    mark_corners_and_edges();
    return properties;
  }

  /// The cost of two meshes in contact grows with the product of their densities, so a fine one gets coarser copies.
  void add_copies(Memory* memory) {
    constexpr std::size_t few_triangles = 500;
    if (triangles_.size() <= few_triangles) return;
    Mesh all = mesh_.as_mesh();
    std::size_t count = triangles_.size();
    if (count > 2 * few_triangles) features_.coarse = decimated(all, 2e-3, count, memory);
    features_.rough = decimated(all, 2e-2, count, memory);
  }

 private:
  /// Thins `all` further, to within a share of the radius. Gives null unless that takes a quarter off `count`.
  std::shared_ptr<const MeshGeometry> decimated(Mesh& all, double share, std::size_t& count, Memory* memory) const {
    decimate(all, share * features_.radius, features_.radius * 0.75);
    Mesh kept{.materials = all.materials};
    MeshShells shells{.closed = shells_.closed};
    std::vector<std::optional<std::uint32_t>> numbers(all.vertices.size());
    for (const std::uint32_t triangle : triangles_) {
      if (is_collapsed(all.triangles[triangle])) continue;
      for (std::uint32_t& vertex : kept.triangles.emplace_back(all.triangles[triangle])) {
        if (!numbers[vertex]) {
          numbers[vertex] = static_cast<std::uint32_t>(kept.vertices.size());
          kept.vertices.push_back(all.vertices[vertex]);
        }
        vertex = *numbers[vertex];
      }
      if (!all.triangle_materials.empty()) kept.triangle_materials.push_back(all.triangle_materials[triangle]);
      shells.senses.push_back(shells_.senses[triangle]);
    }
    if (4 * kept.triangles.size() > 3 * count) return nullptr;
    count = kept.triangles.size();

    const auto features = std::allocate_shared<MeshFeatures>(std::pmr::polymorphic_allocator<>(memory), memory);
    features->centre = features_.centre;
    features->radius = features_.radius;
    const Shape shape = make_shape(kept, memory, features);
    FeatureFinder finder(shape, *features, std::move(shells));
    finder.find_inward();
    finder.mark_corners_and_edges();
    return {shape.geometries[0], shape.parts[0].mesh};
  }

  [[nodiscard]] Position normal_of(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.corners(triangle);
    return normalized(cross(b - a, c - a));
  }

  /// A face's point is halfway through the wall behind it. A vertex's is along its mean normal, as deep as the
  /// shallowest of its faces'. That is hardly under the surface at a sharp rim, so there it is halfway through the
  /// solid.
  void find_inward() {
    const double deepest = length(half_) / 4;
    const double shallowest = part_.bounding_radius * 1e-5;
    std::vector<Position> directions(mesh_.vertices.size());
    std::vector<double> angles(mesh_.vertices.size());
    std::vector<double> depths(mesh_.vertices.size(), deepest);
    for (const std::uint32_t triangle : triangles_) {
      if (shells_.senses[triangle] == 0) continue;
      const std::array<Position, 3> corners = mesh_.corners(triangle);
      const Position inward = normal_of(triangle) * static_cast<double>(-shells_.senses[triangle]);
      const Position middle = corners[0] * 0.3313 + corners[1] * 0.3371 + corners[2] * 0.3316;
      find_crossings(mesh_, {middle, inward}, shallowest, std::max(deepest, 2 * shallowest), crossings_);
      if (!crossings_.empty()) {
        const std::uint32_t next = crossings_[0].triangle;
        enters_twice_ = enters_twice_ || shells_.senses[next] * dot(normal_of(next), inward) < 0;
      }
      const double depth = (crossings_.empty() ? deepest : crossings_[0].distance) / 2;
      features_.triangles[triangle].inward = vector_cast<float>(inward * depth);
      for (std::size_t i = 0; i < 3; ++i) {
        const auto towards = [&](std::size_t other) { return normalized(corners[other % 3] - corners[i]); };
        const std::uint32_t vertex = mesh_.triangles[triangle][i];
        const double angle = angle_between(towards(i + 1), towards(i + 2));
        directions[vertex] += inward * angle;
        angles[vertex] += angle;
        depths[vertex] = std::min(depths[vertex], depth);
      }
    }
    for (std::size_t vertex = 0; vertex < directions.size(); ++vertex) {
      if (length_squared(directions[vertex]) <= 1e-12) continue;
      const Position inward = normalized(directions[vertex]);
      if (length(directions[vertex]) < 0.4 * angles[vertex]) {
        const Line ray{vector_cast<double>(mesh_.vertices[vertex]), inward};
        find_crossings(mesh_, ray, shallowest, 2.5 * part_.bounding_radius, crossings_);
        if (!crossings_.empty())
          depths[vertex] = std::max(depths[vertex], std::min(crossings_[0].distance / 2, deepest));
      }
      features_.inward[vertex] = vector_cast<float>(inward * depths[vertex]);
    }
  }

  VolumeIntegrals integrate() {
    const double thickness = shell_thickness_share * 2 * std::max({half_.x, half_.y, half_.z});
    VolumeIntegrals integrals;
    for (const std::uint32_t triangle : triangles_) {
      if (shells_.is_buried(triangle)) continue;
      auto [a, b, c] = mesh_.corners(triangle);
      for (Position* corner : {&a, &b, &c}) *corner -= box_.centre();
      if (shells_.senses[triangle] < 0) std::swap(b, c);
      shells_.senses[triangle] == 0 ? integrals.add_plate(a, b, c, thickness) : integrals.add_tetrahedron(a, b, c);
      area_ += length(cross(b - a, c - a)) / 2;
    }
    // Solids that share an edge are one shell, though they may overlap as boards do at the corner of a crate.
    bool is_branched = false;
    edges_.for_each([&](std::span<const MeshEdges::Side> sides) { is_branched = is_branched || sides.size() > 2; });
    if (shells_.closed > 1 || enters_twice_ || (shells_.closed == 1 && (is_branched || crosses_itself())))
      count_overlaps_once(integrals);
    return integrals;
  }

  /// A lone shell that turns inside out, as a figure of eight does, is solid there too. Among several, that is where
  /// cavities overlap.
  void count_overlaps_once(VolumeIntegrals& integrals) {
    const std::size_t count = std::clamp<std::size_t>(2 * triangles_.size(), 610, 6765);
    for_each_chord(count, [&](const Line& line, const Chord& chord, double area) {
      const int excess = chord.depth > 0 || shells_.closed == 1 ? chord.depth - 1 : chord.depth;
      if (excess != 0) integrals.add_rod(line.at(chord.enter), line.at(chord.leave), -excess * area / 3);
    });
  }

  bool crosses_itself() {
    bool crosses = false;
    for_each_chord(55, [&](const Line&, const Chord& chord, double) { crosses = crosses || chord.depth != 1; });
    return crosses;
  }

  /// Calls visit(line, chord, the area that the line stands for) along `count` lines on each axis.
  template <class Visit>
  void for_each_chord(std::size_t count, const Visit& visit) {
    std::vector<Chord> chords;
    for (const std::size_t axis : axes) {
      const LineLattice lattice{half_, axis, count, axis};
      for (std::size_t i = 0; i < count; ++i) {
        const Line line = lattice[i];
        chords.clear();
        add_chords(part_, {line.origin + box_.centre(), line.direction}, crossings_, chords);
        for (const Chord& chord : chords) visit(line, chord, lattice.area());
      }
    }
  }

  /// An edge that is flat, or lies in a hollow of a solid, cannot touch anything before its neighbours do.
  void mark_corners_and_edges() {
    constexpr double flat = 2e-5;
    const double unnoticed = 1e-3 * features_.radius;
    for (TriangleFeatures& triangle : features_.triangles) triangle.span = std::numeric_limits<float>::infinity();
    std::vector<bool> is_marked(mesh_.vertices.size());
    bool has_hollow = false;
    edges_.for_each([&](std::span<const MeshEdges::Side> sides) {
      const MeshEdges::Side& side = sides[0];
      double span = 0;
      if (sides.size() == 2) {
        const Position own = across(side);
        const Position other = across(sides[1]);
        const double bend = length(normalized(own) + normalized(other));
        if (bend < flat) return;
        const double rise = shells_.senses[side.triangle] * dot(normal_of(side.triangle), other);
        has_hollow = has_hollow || rise > flat * features_.radius;
        if (rise > 0) return;
        span = std::min(4 * unnoticed / bend, std::sqrt(4 * unnoticed * (length(own) + length(other)) / bend));
      }
      TriangleFeatures& owner = features_.triangles[side.triangle];
      owner.span = std::min(owner.span, static_cast<float>(span));
      owner.edges |= 1U << side.corner;
      for (const std::uint32_t corner : {side.corner, (side.corner + 1) % 3}) {
        const std::uint32_t vertex = mesh_.triangles[side.triangle][corner];
        if (!is_marked[vertex]) owner.corners |= 1U << corner;
        is_marked[vertex] = true;
      }
    });
    features_.is_convex = features_.is_closed && shells_.closed == 1 && !has_hollow &&
                          std::cmp_less_equal(std::count(is_marked.begin(), is_marked.end(), true), max_hull_vertices);
  }

  /// From a side's line to the far corner of its triangle, at right angles.
  [[nodiscard]] Position across(const MeshEdges::Side& side) const {
    const std::array<Position, 3> corners = mesh_.corners(side.triangle);
    const Position along = normalized(corners[(side.corner + 1) % 3] - corners[side.corner]);
    const Position offset = corners[(side.corner + 2) % 3] - corners[side.corner];
    return offset - along * dot(offset, along);
  }

  const Part& part_;
  const MeshGeometry& mesh_;
  MeshEdges edges_;
  MeshShells shells_;
  MeshFeatures& features_;
  Extent box_;
  Position half_;
  std::vector<std::uint32_t> triangles_;  ///< those that are not collapsed
  std::vector<Crossing> crossings_;
  bool enters_twice_ = false;  ///< whether a shell has been seen to pass through itself or another
  double volume_ = 0;
  double area_ = 0;
};

}  // namespace

Shape make_moving_mesh(const MeshGeometry& mesh, Memory* memory) {
  const auto features = std::allocate_shared<MeshFeatures>(std::pmr::polymorphic_allocator<>(memory), memory);
  Shape shape = make_shape(welded(mesh.as_mesh()), memory, features);
  FeatureFinder finder(shape, *features);
  shape.properties = finder.run();
  shape.parts[0].inner_radius = finder.inner_radius();
  finder.add_copies(memory);
  return shape;
}

}  // namespace scree
