// A region as a convex prism, and how much of a solid or a path lies inside it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "scree/regions.hpp"

namespace scree {

/// A cylinder is a prism of many sides with the same volume.
class Prism {
 public:
  using Triangle = std::array<std::uint32_t, 3>;

  /// Throws `Error` for a bad region.
  explicit Prism(const SampleRegion& region);

  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] bool holds(const Position& point) const;
  /// The share of a ball that is inside, unless more than one face cuts it.
  [[nodiscard]] std::optional<double> share_of_ball(const Position& centre, double radius) const;
  /// The share of a solid, whose vertices are given from `centre` and lie within `radius`. Nothing if it is not closed.
  [[nodiscard]] std::optional<double> share_of_solid(const Position& centre, double radius,
                                                     std::span<const Position> vertices,
                                                     std::span<const Triangle> triangles) const;
  /// The share of a straight path.
  [[nodiscard]] double share_of_path(const Position& from, const Position& to) const;

 private:
  /// Inside is where normal · x ≤ offset, with x measured from the centre.
  struct Face {
    Position normal;
    double offset = 0;

    [[nodiscard]] double depth(const Position& point) const { return offset - dot(normal, point); }
  };

  static void clip(std::vector<Position>& polygon, const Face& face, std::vector<Position>& scratch);
  /// Between a polygon and a face, signed by which way the polygon looks.
  static double volume_under(std::span<const Position> polygon, const Face& face);

  Position centre_;
  double volume_ = 0;
  std::vector<Face> faces_;  ///< the upper end and the lower one come first
};

}  // namespace scree
