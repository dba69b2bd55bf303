#pragma once

#include <cstdint>

#include "scree/math.hpp"

namespace scree {

/// From flattest to roundest. In a colliding pair the flatter part comes first; hulls and boxes come in either order.
enum class PartKind : std::uint8_t { Plane, Mesh, Hull, Box, Curved, Capsule, Sphere };
/// The `Curved` parts, which are known only by their support functions.
enum class Curve : std::uint8_t { Cylinder, Cone, Ellipsoid, Custom };

/// Vertices, edges and faces, laid out for the narrow phase.
struct HullGeometry;
struct MeshGeometry;
struct CustomGeometry;

/// A mesh, or one convex piece of a shape. A compound is a flat list of them, and any other shape is exactly one.
///
/// In its own frame a part is a core inflated by `radius`: a point for a sphere, a segment along y for a capsule, and
/// the solid itself for the others. A plane's core is y < 0, and a hull's centroid is its origin.
struct alignas(64) Part {
  Vec3 half_extents;  ///< of the box around the core, centred on the part's origin
  float radius = 0;
  Vec3 position;              ///< of the part's frame in the shape's frame
  float bounding_radius = 0;  ///< about the part's origin
  Quat orientation;
  union {
    const HullGeometry* hull = nullptr;
    const MeshGeometry* mesh;
    const CustomGeometry* custom;
  };
  PartKind kind = PartKind::Sphere;
  Curve curve = Curve::Cylinder;
  float inner_radius = 0;  ///< of a ball about the part's origin that lies within it
};

}  // namespace scree
