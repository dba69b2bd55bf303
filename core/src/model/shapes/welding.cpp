#include "model/shapes/welding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "model/shapes/extent.hpp"
#include "model/shapes/mesh_shells.hpp"
#include "model/shapes/triangle_sets.hpp"

namespace scree {
namespace {

using Corners = std::array<std::uint32_t, 3>;

/// For each vertex, the first that is at the same place. On each axis, coordinates with no gap wider than the
/// tolerance between them count as one, so that no boundary of a grid can part two close vertices.
std::vector<std::uint32_t> first_twins(std::span<const Vec3> vertices, double tolerance) {
  std::vector<Corners> cells(vertices.size());
  std::vector<std::uint32_t> order = counting_to(vertices.size());
  for (const std::size_t axis : axes) {
    const auto at = [&](std::uint32_t vertex) { return component(vertices[vertex], axis); };
    std::ranges::sort(order, {}, at);
    for (std::size_t i = 1; i < order.size(); ++i)
      cells[order[i]][axis] = cells[order[i - 1]][axis] + (at(order[i]) - at(order[i - 1]) > tolerance ? 1 : 0);
  }
  std::ranges::sort(order, {}, [&](std::uint32_t vertex) { return std::pair(cells[vertex], vertex); });
  std::vector<std::uint32_t> twins(vertices.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    twins[order[i]] = i > 0 && cells[order[i]] == cells[order[i - 1]] ? twins[order[i - 1]] : order[i];
  return twins;
}

std::size_t count_whole(std::span<const Corners> triangles) {
  return triangles.size() - static_cast<std::size_t>(std::ranges::count_if(triangles, is_collapsed));
}

std::size_t count_open_edges(std::span<const Corners> triangles) {
  std::size_t count = 0;
  MeshEdges(triangles).for_each([&](std::span<const MeshEdges::Side> sides) { count += sides.size() % 2; });
  return count;
}

/// Gives each corner its twin's index, and collapses the triangles that then have no area.
std::vector<Corners> renumbered(std::span<const Vec3> vertices, std::vector<Corners> triangles,
                                std::span<const std::uint32_t> twins) {
  for (Corners& corners : triangles) {
    for (std::uint32_t& vertex : corners) vertex = twins[vertex];
    const auto at = [&](std::size_t i) { return vector_cast<double>(vertices[corners[i]]); };
    if (cross(at(1) - at(0), at(2) - at(0)) == Position{}) corners = {};
  }
  return triangles;
}

/// Each loose vertex takes an earlier one within reach that has kept its own place, so none moves further than that.
std::vector<std::uint32_t> near_twins(std::span<const Vec3> vertices, std::span<const std::uint32_t> loose,
                                      double reach) {
  using Cell = std::array<double, 3>;
  std::multimap<Cell, std::uint32_t> kept;
  std::vector<std::uint32_t> twins = counting_to(vertices.size());
  for (const std::uint32_t vertex : loose) {
    const Position place = vector_cast<double>(vertices[vertex]);
    const auto cell_of = [&](const Position& shift) {
      const Position p = (place + shift) / (2 * reach);
      return Cell{std::floor(p.x), std::floor(p.y), std::floor(p.z)};
    };
    for (unsigned i = 0; i < 8 && twins[vertex] == vertex; ++i) {
      const auto side = [&](unsigned bit) { return (i & bit) != 0 ? reach : -reach; };
      const auto [first, end] = kept.equal_range(cell_of({side(1), side(2), side(4)}));
      const auto found = std::find_if(first, end, [&](const auto& entry) {
        return length(vector_cast<double>(vertices[entry.second]) - place) <= reach;
      });
      if (found != end) twins[vertex] = found->second;
    }
    if (twins[vertex] == vertex) kept.emplace(cell_of({}), vertex);
  }
  return twins;
}

/// The copies of a vertex in a file may differ by more than rounding. Only the ends of open edges are joined, and over
/// the shortest reach that leaves the fewest such edges. `size` is the longest side of the mesh's box.
void close_cracks(Mesh& mesh, double size) {
  std::vector<std::uint32_t> loose;
  MeshEdges(mesh.triangles).for_each([&](std::span<const MeshEdges::Side> sides) {
    if (sides.size() % 2 == 1) loose.insert(loose.end(), {sides[0].low, sides[0].high});
  });
  std::size_t fewest = loose.size() / 2;
  if (fewest == 0) return;
  std::ranges::sort(loose);
  loose.erase(std::unique(loose.begin(), loose.end()), loose.end());
  const std::vector<Corners> given = mesh.triangles;
  for (const double share : {1.0 / 65536, 1.0 / 16384, 1.0 / 4096}) {
    const std::vector<std::uint32_t> twins = near_twins(mesh.vertices, loose, share * size);
    if (std::ranges::all_of(loose, [&](std::uint32_t vertex) { return twins[vertex] == vertex; })) continue;
    std::vector<Corners> triangles = renumbered(mesh.vertices, given, twins);
    const std::size_t open = count_open_edges(triangles);
    // A wire that is thinner than the reach would vanish.
    if (open >= fewest || 2 * count_whole(triangles) < count_whole(given)) continue;
    mesh.triangles = std::move(triangles);
    fewest = open;
    if (open == 0) return;
  }
}

/// The triangles that have the corners of an earlier one.
std::vector<std::uint32_t> repeated_triangles(std::span<const Corners> triangles) {
  std::vector<std::pair<Corners, std::uint32_t>> sorted;
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    if (!is_collapsed(triangles[i])) std::ranges::sort(sorted.emplace_back(triangles[i], i).first);
  }
  std::ranges::sort(sorted);
  std::vector<std::uint32_t> repeats;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].first == sorted[i - 1].first) repeats.push_back(sorted[i].second);
  }
  return repeats;
}

/// Two copies of a solid cut each other into patches, at the edges that they share. These are the triangles of the
/// patches that have the outline, the area and the middle of an earlier one, however they are triangulated.
std::vector<std::uint32_t> repeated_patches(const Mesh& mesh) {
  using Outline = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  struct Patch {
    Outline outline;
    std::vector<std::uint32_t> members;
    double area = 0;
    Position moment;
  };
  const MeshEdges edges(mesh.triangles);
  TriangleSets sets(mesh.triangles.size());
  edges.for_each([&](std::span<const MeshEdges::Side> sides) {
    if (sides.size() == 2) sets.unite(sides[0].triangle, sides[1].triangle);
  });
  std::map<std::uint32_t, Patch> patches;
  edges.for_each([&](std::span<const MeshEdges::Side> sides) {
    if (sides.size() < 4) return;
    for (const MeshEdges::Side& side : sides)
      patches[sets.first(side.triangle)].outline.emplace_back(side.low, side.high);
  });
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const auto patch = patches.find(sets.first(triangle));
    if (patch == patches.end()) continue;
    const auto at = [&](std::size_t i) { return vector_cast<double>(mesh.vertices[mesh.triangles[triangle][i]]); };
    const double area = length(cross(at(1) - at(0), at(2) - at(0))) / 2;
    patch->second.members.push_back(triangle);
    patch->second.area += area;
    patch->second.moment += (at(0) + at(1) + at(2)) * (area / 3);
  }
  constexpr double alike = 1e-3;
  std::map<Outline, std::vector<const Patch*>> by_outline;
  std::vector<std::uint32_t> repeats;
  for (const auto& entry : patches) {
    const Patch& patch = entry.second;
    std::vector<const Patch*>& earlier = by_outline[patch.outline];
    const bool is_repeat = std::ranges::any_of(earlier, [&](const Patch* other) {
      // The two ways to cut a quadrilateral give different surfaces unless it is flat.
      if (patch.outline.size() == 4 && patch.members.size() == 2 && other->members.size() == 2) return true;
      return std::abs(other->area - patch.area) <= alike * patch.area &&
             length(other->moment / other->area - patch.moment / patch.area) <= alike * std::sqrt(patch.area);
    });
    if (is_repeat) {
      repeats.insert(repeats.end(), patch.members.begin(), patch.members.end());
    } else {
      earlier.push_back(&patch);
    }
  }
  return repeats;
}

/// A repeat is a slip, or the back of a two-sided surface, unless it is the face of a second solid against the first.
void collapse_repeats(Mesh& mesh) {
  std::vector<Corners>& triangles = mesh.triangles;
  const auto collapse = [&](const std::vector<std::uint32_t>& repeats) {
    if (repeats.empty()) return;
    std::vector<Corners> single = triangles;
    for (const std::uint32_t triangle : repeats) single[triangle] = {};
    if (2 * repeats.size() >= count_whole(triangles) || count_open_edges(single) <= count_open_edges(triangles))
      triangles = std::move(single);
  };
  collapse(repeated_triangles(triangles));
  collapse(repeated_patches(mesh));
}

}  // namespace

Mesh welded(Mesh mesh) {
  Extent extent;
  for (const Corners& triangle : mesh.triangles) {
    for (const std::uint32_t vertex : triangle) extent.include(vector_cast<double>(mesh.vertices[vertex]));
  }
  const Position half = extent.half_extents_about({});
  const std::vector<Corners> given = mesh.triangles;
  // A mesh that is all slivers keeps them.
  for (const double share : {weld_share, 0.0}) {
    mesh.triangles =
        renumbered(mesh.vertices, given, first_twins(mesh.vertices, share * std::max({half.x, half.y, half.z})));
    if (!std::ranges::all_of(mesh.triangles, is_collapsed)) break;
  }
  const Position sides = extent.high - extent.low;
  close_cracks(mesh, std::max({sides.x, sides.y, sides.z}));
  collapse_repeats(mesh);
  return mesh;
}

}  // namespace scree
