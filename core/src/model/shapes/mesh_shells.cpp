#include "model/shapes/mesh_shells.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "model/shapes/lines.hpp"
#include "model/shapes/triangle_sets.hpp"
#include "model/shapes/welding.hpp"

namespace scree {
namespace {

/// Shells and patches are named by their first triangles. A patch is as much of a shell as can be wound one way by
/// going across edges that have just two sides.
class ShellFinder {
 public:
  ShellFinder(const MeshGeometry& mesh, double radius)
      : mesh_(mesh),
        count_(static_cast<std::uint32_t>(mesh.triangles.size())),
        reach_(2.5 * radius),
        tolerance_(4 * weld_share * radius),
        shells_(count_),
        patches_(count_),
        senses_(count_),
        has_border_(count_),
        is_miswound_(count_) {}

  MeshShells run(const MeshEdges& edges) {
    std::vector<bool> is_open = connect(edges);
    survey(edges);
    std::map<std::uint32_t, std::vector<std::uint32_t>> closed;
    for (std::uint32_t triangle = 0; triangle < count_; ++triangle) {
      if (!is_collapsed(mesh_.triangles[triangle]) && !is_open[shells_.first(triangle)])
        closed[shells_.first(triangle)].push_back(triangle);
    }
    for (const auto& [shell, members] : closed) orient(members);
    std::erase_if(closed, [&](const auto& shell) { return senses_[shell.first] == 0; });
    if (has_odd_branch_) find_solids_among_sheets(edges, is_open, closed);
    for (const auto& [shell, members] : closed) {
      if (closed.size() == 1 || count_containers(members) % 2 == 0) continue;
      for (const std::uint32_t triangle : members) senses_[triangle] = -senses_[triangle];
    }
    return {std::move(senses_), closed.size(), std::move(buried_)};
  }

 private:
  /// One end of an edge that has an odd number of sides.
  struct LooseEnd {
    std::uint32_t vertex;
    std::uint32_t far_vertex;
    std::uint32_t triangle;
  };

  [[nodiscard]] Position vertex(std::uint32_t index) const { return vector_cast<double>(mesh_.vertices[index]); }
  [[nodiscard]] Position twice_area(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.corners(triangle);
    return cross(b - a, c - a);
  }

  /// Returns which shells are open. The loose edges of a T-junction lie along each other, and a hole's have corners.
  std::vector<bool> connect(const MeshEdges& edges) {
    std::vector<LooseEnd> ends;
    edges.for_each([&](std::span<const MeshEdges::Side> sides) {
      const auto start = [&](std::size_t i) { return mesh_.triangles[sides[i].triangle][sides[i].corner]; };
      const MeshEdges::Side& side = sides[0];
      for (const MeshEdges::Side& other : sides) shells_.unite(side.triangle, other.triangle);
      if (sides.size() == 2) patches_.unite(side.triangle, sides[1].triangle, start(0) == start(1));
      has_odd_branch_ = has_odd_branch_ || (sides.size() > 2 && sides.size() % 2 == 1);
      if (sides.size() % 2 == 1)
        ends.insert(ends.end(), {{side.low, side.high, side.triangle}, {side.high, side.low, side.triangle}});
    });
    std::ranges::sort(ends, {}, [](const LooseEnd& end) { return std::pair(end.vertex, end.far_vertex); });
    std::vector<bool> is_paired(ends.size());
    for (std::size_t i = 0; i < ends.size(); ++i) {
      constexpr std::size_t most_tries = 64;
      const Position along = vertex(ends[i].far_vertex) - vertex(ends[i].vertex);
      const std::size_t last = std::min(ends.size(), i + most_tries);
      for (std::size_t j = i + 1; !is_paired[i] && j < last && ends[j].vertex == ends[i].vertex; ++j) {
        const Position other = vertex(ends[j].far_vertex) - vertex(ends[j].vertex);
        if (is_paired[j] || length(cross(along, other)) > tolerance_ * (length(along) + length(other))) continue;
        is_paired[i] = is_paired[j] = true;
        shells_.unite(ends[i].triangle, ends[j].triangle);
      }
    }
    std::vector<bool> is_open(count_);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (!is_paired[i]) is_open[shells_.first(ends[i].triangle)] = true;
    }
    return is_open;
  }

  /// Finds the patches that are not closed by themselves, and the shells that are not wound consistently.
  void survey(const MeshEdges& edges) {
    edges.for_each([&](std::span<const MeshEdges::Side> sides) {
      int balance = 0;
      for (const MeshEdges::Side& side : sides)
        balance += mesh_.triangles[side.triangle][side.corner] == side.low ? 1 : -1;
      if (balance != 0) is_miswound_[shells_.first(sides[0].triangle)] = true;
      if (sides.size() == 2) return;
      std::map<std::uint32_t, std::size_t> counts;
      for (const MeshEdges::Side& side : sides) ++counts[patches_.first(side.triangle)];
      for (const auto& [patch, count] : counts) has_border_[patch] = has_border_[patch] || count % 2 == 1;
    });
  }

  /// Joins the faces of triangles that look into the same space. A triangle's front is twice its number, and its back
  /// is the next.
  [[nodiscard]] TriangleSets spaces_between(const MeshEdges& edges) const {
    TriangleSets spaces(2 * std::size_t{count_});
    std::vector<std::pair<double, std::uint32_t>> fan;  // the angle about an edge, and the face that looks onwards
    edges.for_each([&](std::span<const MeshEdges::Side> sides) {
      const Position along = normalized(vertex(sides[0].high) - vertex(sides[0].low));
      const Position y = normalized(twice_area(sides[0].triangle));
      const Position x = cross(y, along);
      fan.clear();
      for (const MeshEdges::Side& side : sides) {
        const auto& corners = mesh_.triangles[side.triangle];
        const Position out = vertex(corners[(side.corner + 2) % 3]) - vertex(side.low);
        // This rises with the angle, which is all that the order needs.
        const double turned = 1 - dot(out, x) / (std::abs(dot(out, x)) + std::abs(dot(out, y)) + 1e-300);
        fan.emplace_back(std::copysign(turned, dot(out, y)),
                         2 * side.triangle + (corners[side.corner] == side.low ? 0 : 1));
      }
      std::ranges::sort(fan);
      for (std::size_t i = 0; i < fan.size(); ++i) spaces.unite(fan[i].second, fan[(i + 1) % fan.size()].second ^ 1U);
    });
    return spaces;
  }

  /// A fin or an inner wall leaves a solid with loose edges. Its surface is what has the outside on just one face.
  void find_solids_among_sheets(const MeshEdges& edges, const std::vector<bool>& is_open,
                                std::map<std::uint32_t, std::vector<std::uint32_t>>& closed) {
    TriangleSets spaces = spaces_between(edges);
    std::vector<std::uint32_t> open = counting_to(count_);
    std::erase_if(open,
                  [&](std::uint32_t i) { return is_collapsed(mesh_.triangles[i]) || !is_open[shells_.first(i)]; });
    std::vector<double> volumes(2 * std::size_t{count_});
    for (const std::uint32_t triangle : open) {
      const Position base = mesh_.corners(shells_.first(triangle))[0];
      const double volume = dot(twice_area(triangle), mesh_.corners(triangle)[0] - base) / 6;
      volumes[spaces.first(2 * triangle)] -= volume;
      volumes[spaces.first(2 * triangle + 1)] += volume;
    }
    // The space outside a shell has minus its volume.
    std::map<std::uint32_t, std::uint32_t> outsides;
    for (const std::uint32_t triangle : open) {
      for (const std::uint32_t space : {spaces.first(2 * triangle), spaces.first(2 * triangle + 1)}) {
        std::uint32_t& outside = outsides.try_emplace(shells_.first(triangle), space).first->second;
        if (volumes[space] < volumes[outside]) outside = space;
      }
    }
    buried_.resize(count_);
    for (const std::uint32_t triangle : open) {
      const std::uint32_t outside = outsides[shells_.first(triangle)];
      if (-volumes[outside] <= tolerance_ * reach_ * reach_ / 8) continue;
      const bool faces_out = spaces.first(2 * triangle) == outside;
      const bool backs_out = spaces.first(2 * triangle + 1) == outside;
      buried_[triangle] = !faces_out && !backs_out;
      if (faces_out == backs_out) continue;
      senses_[triangle] = faces_out ? 1 : -1;
      closed[shells_.first(triangle)].push_back(triangle);
    }
  }

  /// Neither the point nor the direction is likely to line up with any edge. Coincident faces get the same direction.
  [[nodiscard]] Line ray_from(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.corners(triangle);
    const Position normal = twice_area(triangle);
    const std::array<Position, 3> ways{
        {{0.9137, 0.3391, 0.2213}, {-0.2671, 0.9319, 0.2459}, {0.1823, -0.3137, 0.9311}}};
    return {a + (b - a) * 0.3119 + (c - a) * 0.3571,
            normalized(std::ranges::max(ways, {}, [&](const Position& way) { return std::abs(dot(way, normal)); }))};
  }

  /// How many times a shell, as it is wound, goes round the space just in front of one of its triangles.
  int winding_before(std::uint32_t triangle) {
    const Line ray = ray_from(triangle);
    find_crossings(mesh_, ray, -tolerance_, reach_, crossings_);
    int winding = dot(twice_area(triangle), ray.direction) > 0 ? 0 : -1;
    for (const auto& [distance, other] : crossings_) {
      if (shells_.first(other) == shells_.first(triangle) && other != triangle &&
          (distance > tolerance_ || patches_.first(other) > patches_.first(triangle)))
        winding += dot(twice_area(other), ray.direction) > 0 ? 1 : -1;
    }
    return winding;
  }

  /// Six times the volume between a triangle, as its sense turns it, and a corner of its shell.
  double cone_of(std::uint32_t triangle) {
    const Position apex = mesh_.corners(shells_.first(triangle))[0];
    return senses_[triangle] * dot(twice_area(triangle), mesh_.corners(triangle)[0] - apex);
  }

  /// A ray that leaves a closed shell outwards crosses it an even number of times. One that holds no volume is left
  /// with no sense, as if it were open.
  ///
  /// Where a shell crosses itself along its own edges, that rule would make a cavity of what it holds twice. So a
  /// consistent winding is believed if it leaves no space inside out. Otherwise each patch that is closed is a solid.
  void orient(std::span<const std::uint32_t> members) {
    std::map<std::uint32_t, std::uint32_t> largest;
    for (const std::uint32_t triangle : members) {
      std::uint32_t& best = largest.try_emplace(patches_.first(triangle), triangle).first->second;
      if (length_squared(twice_area(triangle)) > length_squared(twice_area(best))) best = triangle;
    }
    std::size_t inward = 0;
    for (const auto& [patch, triangle] : largest) {
      const int winding = winding_before(triangle);
      inward += winding < 0 ? 1 : 0;
      senses_[patch] = (winding % 2 == 0) != patches_.find(triangle).second ? 1 : -1;
    }
    const bool is_believed = !is_miswound_[members[0]] && (inward == 0 || inward == largest.size());
    std::map<std::uint32_t, double> volumes;  // by patch
    for (const std::uint32_t triangle : members) {
      const auto [patch, is_flipped] = patches_.find(triangle);
      senses_[triangle] = is_believed ? 1 : is_flipped ? -senses_[patch] : senses_[patch];
      volumes[patch] += cone_of(triangle);
    }
    double volume = 0;
    double area = 0;
    for (const std::uint32_t triangle : members) {
      const std::uint32_t patch = patches_.first(triangle);
      if (!is_believed && !has_border_[patch] && volumes[patch] < 0) senses_[triangle] = -senses_[triangle];
      volume += cone_of(triangle) / 6;
      area += length(twice_area(triangle)) / 2;
    }
    // A shell that passes through itself may have been judged from a buried triangle.
    const int sense = std::abs(volume) <= area * tolerance_ / 8 ? 0 : volume < 0 ? -1 : 1;
    for (const std::uint32_t triangle : members) senses_[triangle] *= sense;
  }

  /// The other closed shells that hold a ray's origin, in order. One that the origin lies on does not.
  std::vector<std::uint32_t> shells_around(const Line& ray, std::uint32_t own) {
    find_crossings(mesh_, ray, -tolerance_, reach_, crossings_);
    std::vector<std::uint32_t> around;
    for (const Crossing& crossing : crossings_) {
      const std::uint32_t shell = shells_.first(crossing.triangle);
      if (shell == shells_.first(own) || senses_[crossing.triangle] == 0) continue;
      const auto place = std::ranges::lower_bound(around, shell);
      place != around.end() && *place == shell ? around.erase(place) : around.insert(place, shell);
    }
    for (const Crossing& crossing : crossings_) {
      if (crossing.distance <= tolerance_) std::erase(around, shells_.first(crossing.triangle));
    }
    return around;
  }

  /// Judges by the shell's outermost corners, and by points on triangles throughout it.
  std::size_t count_containers(std::span<const std::uint32_t> members) {
    constexpr std::size_t samples = 32;
    std::vector<std::uint32_t> containers = shells_around(ray_from(members[0]), members[0]);
    const auto keep_those_around = [&](const Line& ray) {
      if (containers.empty()) return;
      const std::vector<std::uint32_t> around = shells_around(ray, members[0]);
      std::erase_if(containers, [&](std::uint32_t shell) { return !std::ranges::binary_search(around, shell); });
    };
    for (std::size_t i = 0; i < members.size(); i += 1 + members.size() / samples)
      keep_those_around(ray_from(members[i]));
    for (std::size_t side = 0; side < 6 && !containers.empty(); ++side) {
      const auto height = [&](const Position& p) { return side < 3 ? component(p, side) : -component(p, side - 3); };
      Line ray = ray_from(members[0]);
      for (const std::uint32_t triangle : members) {
        for (const Position& corner : mesh_.corners(triangle)) {
          if (height(corner) > height(ray.origin)) ray.origin = corner;
        }
      }
      keep_those_around(ray);
    }
    return containers.size();
  }

  const MeshGeometry& mesh_;
  std::uint32_t count_;
  double reach_;
  double tolerance_;
  TriangleSets shells_;
  TriangleSets patches_;
  std::vector<int> senses_;
  std::vector<bool> has_border_;   ///< by patch
  std::vector<bool> is_miswound_;  ///< by shell
  std::vector<bool> buried_;
  bool has_odd_branch_ = false;
  std::vector<Crossing> crossings_;
};

}  // namespace

MeshEdges::MeshEdges(std::span<const std::array<std::uint32_t, 3>> triangles) {
  sides_.reserve(3 * triangles.size());
  for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    const auto& corners = triangles[triangle];
    for (std::uint32_t i = 0; i < 3 && !is_collapsed(corners); ++i) {
      const std::uint32_t next = corners[(i + 1) % 3];
      sides_.push_back({std::min(corners[i], next), std::max(corners[i], next), triangle, i});
    }
  }
  std::ranges::sort(sides_, {}, [](const Side& side) { return std::tuple(side.low, side.high, side.triangle); });
}

MeshShells find_shells(const MeshGeometry& mesh, const MeshEdges& edges, double radius) {
  return ShellFinder(mesh, radius).run(edges);
}

}  // namespace scree
