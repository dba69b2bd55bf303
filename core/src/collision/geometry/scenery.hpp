// What the fixed surfaces around a contact say about it. A piece is collided alone, but its neighbours may carry its
// surface on, or stand against it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "collision/geometry/convex.hpp"
#include "parallel/buffer.hpp"

namespace scree::geometry {

/// A plane, a mesh, a hull or a box, with the frame of the part itself.
struct PlacedPiece {
  const Part* part = nullptr;
  Frame frame;
  std::uint64_t order = 0;  ///< for sorting, so that nothing depends on the shape of a tree
};

/// Adds the triangles of a piece that are within reach of a point.
void add_triangles_near(const PlacedPiece& piece, const Vector& point, double reach, Buffer<Triangle>& found);

/// A contact as a piece sees it.
struct SceneryTouch {
  Vector point;   ///< on the piece
  Vector normal;  ///< away from the piece
  Vector edge;    ///< unit and along the piece's edge, or zero
};

/// Some pieces, and the centre of a body that is near them. A surface is up on the side of that centre.
class Scenery {
 public:
  Scenery(std::span<const PlacedPiece> pieces, const Vector& centre, double slop, Buffer<Triangle>& scratch)
      : pieces_(pieces), centre_(centre), slop_(slop), near_(scratch) {}

  /// Nothing can touch a corner or an edge along a normal if a surface goes on from there in front of the contact's
  /// plane. This is the upward normal of such a surface: the one that is most opposed to the contact's.
  [[nodiscard]] std::optional<Vector> surface_in_front(const SceneryTouch& touch) const;

  /// Whether a point that goes straight from one place to another, on a triangle, must first pass through a surface
  /// that has all of that triangle beneath it. It may start as much as `sunk` below that surface.
  [[nodiscard]] bool covers(const Triangle& triangle, const Vector& from, const SceneryTouch& to, double sunk) const;

  /// Whether a surface rises as a wall does from a point on a floor.
  [[nodiscard]] bool rises_from(const Vector& point, const Vector& up) const;

  /// Whether a triangle is such a wall.
  [[nodiscard]] bool is_wall(const Triangle& triangle, const Vector& point, const Vector& up) const;

 private:
  /// Surfaces that are no further apart than this count as meeting.
  [[nodiscard]] double flush() const { return 2 * slop_; }
  [[nodiscard]] std::span<const Triangle> near(const Vector& point, double reach) const;
  [[nodiscard]] Vector upward(const Triangle& triangle) const;

  std::span<const PlacedPiece> pieces_;
  Vector centre_;
  double slop_;
  Buffer<Triangle>& near_;
};

/// The foot of a wall presses a sharp rim into the floor, and two soft contacts make a wedge that lets it in. With its
/// normal turned level, the contact stops the rim at the same place. Leaves one that has no level part as it is.
void level_wedge(const Vec3& up, Vec3& normal, float& separation);

}  // namespace scree::geometry
