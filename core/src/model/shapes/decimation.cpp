// Half-edge collapses, in passes that each thin the whole mesh evenly. A vertex that has been removed is handed to the
// nearest triangle, so that later collapses are judged against it too and errors do not add up.
#include "model/shapes/decimation.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/shapes/mesh_shells.hpp"

namespace scree {
namespace {

class Decimator {
 public:
  Decimator(Mesh& mesh, double tolerance, double longest_side)
      : mesh_(mesh),
        tolerance_(tolerance),
        longest_side_(longest_side),
        fans_(mesh.vertices.size()),
        removed_(mesh.triangles.size()) {
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
      if (is_collapsed(mesh.triangles[triangle])) continue;
      for (const std::uint32_t vertex : mesh.triangles[triangle]) fans_[vertex].push_back(triangle);
    }
  }

  void run() {
    // A vertex is tried again only after its fan has changed, and not in the same pass.
    changed_in_.assign(fans_.size(), 0);
    for (pass_ = 1; std::ranges::count(changed_in_, pass_ - 1) != 0; ++pass_) {
      for (std::uint32_t vertex = 0; vertex < fans_.size(); ++vertex) {
        if (changed_in_[vertex] == pass_ - 1) try_to_remove(vertex);
      }
    }
  }

 private:
  static constexpr std::size_t largest_fan = 32;

  struct Face {
    std::uint32_t triangle;
    std::array<Position, 3> corners;
    Position normal;
  };

  [[nodiscard]] Position at(std::uint32_t vertex) const { return vector_cast<double>(mesh_.vertices[vertex]); }
  [[nodiscard]] bool has(std::uint32_t triangle, std::uint32_t vertex) const {
    return std::ranges::count(mesh_.triangles[triangle], vertex) != 0;
  }
  [[nodiscard]] std::ptrdiff_t count_around(std::uint32_t vertex, std::uint32_t other) const {
    return std::ranges::count_if(fans_[vertex], [&](std::uint32_t triangle) { return has(triangle, other); });
  }

  /// A vertex on a border moves only along it. One between two materials, or where several sheets meet, stays.
  void try_to_remove(std::uint32_t vertex) {
    const std::vector<std::uint32_t>& fan = fans_[vertex];
    if (fan.size() > largest_fan) return;
    ring_.clear();
    for (const std::uint32_t triangle : fan) {
      if (!mesh_.triangle_materials.empty() && mesh_.triangle_materials[triangle] != mesh_.triangle_materials[fan[0]])
        return;
      for (const std::uint32_t other : mesh_.triangles[triangle]) {
        if (other != vertex) ring_.emplace_back(length_squared(at(other) - at(vertex)), other);
      }
    }
    std::ranges::sort(ring_);
    ring_.erase(std::unique(ring_.begin(), ring_.end()), ring_.end());
    const std::ptrdiff_t sides = ring_.size() == fan.size() ? 2 : 1;
    if (ring_.size() != fan.size() && ring_.size() != fan.size() + 1) return;
    for (const auto& [distance, target] : ring_) {
      if (count_around(vertex, target) == sides && can_move(vertex, target, sides)) return move(vertex, target);
    }
  }

  /// Leaves the new fan in `faces_`, and where each removed vertex would go in `homes_`.
  bool can_move(std::uint32_t vertex, std::uint32_t target, std::ptrdiff_t sides) {
    faces_.clear();
    for (const std::uint32_t triangle : fans_[vertex]) {
      if (has(triangle, target)) continue;
      std::array<Position, 3> before;
      std::array<Position, 3> after;
      for (std::size_t i = 0; i < 3; ++i) {
        const std::uint32_t corner = mesh_.triangles[triangle][i];
        before[i] = at(corner);
        after[i] = at(corner == vertex ? target : corner);
        if (length(after[i] - at(target)) > longest_side_) return false;
      }
      const Position old_area = cross(before[1] - before[0], before[2] - before[0]);
      const Position area = cross(after[1] - after[0], after[2] - after[0]);
      if (!(dot(area, old_area) > std::max(0.9 * length(area), 0.01 * length(old_area)) * length(old_area)))
        return false;
      faces_.push_back({triangle, after, normalized(area)});
    }
    homes_.clear();
    if (!find_home(vertex)) return false;
    for (const std::uint32_t triangle : fans_[vertex]) {
      if (!std::ranges::all_of(removed_[triangle], [&](std::uint32_t point) { return find_home(point); })) return false;
    }
    // Any other neighbour that the two share would pinch the surface.
    return std::ranges::count_if(ring_, [&](const auto& other) {
             return other.second != target && count_around(other.second, target) != 0;
           }) == sides;
  }

  bool find_home(std::uint32_t point) {
    const auto home = std::ranges::find_if(faces_, [&](const Face& face) {
      return std::abs(dot(face.normal, at(point) - face.corners[0])) <= tolerance_ &&
             distance_to_triangle(face.corners, face.normal, at(point)) <= tolerance_;
    });
    if (home != faces_.end()) homes_.emplace_back(home->triangle, point);
    return home != faces_.end();
  }

  void move(std::uint32_t vertex, std::uint32_t target) {
    for (const std::uint32_t triangle : std::exchange(fans_[vertex], {})) {
      std::array<std::uint32_t, 3>& corners = mesh_.triangles[triangle];
      removed_[triangle].clear();
      if (has(triangle, target)) {
        for (const std::uint32_t corner : corners) std::erase(fans_[corner], triangle);
        corners = {};
      } else {
        std::ranges::replace(corners, vertex, target);
        fans_[target].push_back(triangle);
      }
    }
    for (const auto& [triangle, point] : homes_) removed_[triangle].push_back(point);
    for (const auto& [distance, neighbour] : ring_) changed_in_[neighbour] = pass_;
  }

  Mesh& mesh_;
  double tolerance_;
  double longest_side_;
  std::vector<std::vector<std::uint32_t>> fans_;     ///< the triangles at each vertex
  std::vector<std::vector<std::uint32_t>> removed_;  ///< the vertices that each triangle stands for
  std::vector<int> changed_in_;
  int pass_ = 0;
  std::vector<std::pair<double, std::uint32_t>> ring_;  ///< the neighbours of the vertex in hand, nearest first
  std::vector<Face> faces_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> homes_;
};

}  // namespace

void decimate(Mesh& mesh, double tolerance, double longest_side) { Decimator(mesh, tolerance, longest_side).run(); }

}  // namespace scree
