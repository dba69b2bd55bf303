// Mass properties in double precision, and their rounding to the floats that a shape keeps.
#pragma once

#include <string_view>

#include "base/math/algebra.hpp"
#include "scree/shapes.hpp"

namespace scree {

/// The integrals of 1, x and x xᵀ over a solid, with x measured from a point of the caller's choosing.
struct VolumeIntegrals {
  double volume = 0;
  Position first;
  Symmetric3<double> second;

  /// Adds the tetrahedron between the origin and a triangle that runs anticlockwise seen from outside.
  void add_tetrahedron(const Position& a, const Position& b, const Position& c);
  /// Adds a solid turned by `basis`, with its centroid at `centroid`.
  void add_solid(const ShapeProperties& solid, const Position& centroid, const Basis<double>& basis);
  /// Adds a thin triangular plate.
  void add_plate(const Position& a, const Position& b, const Position& c, double thickness);
  /// Adds a thin rod.
  void add_rod(const Position& a, const Position& b, double area);
  void add(const VolumeIntegrals& other, double weight);
};

/// Normalises in doubles, because a float quaternion is only near unit length and would scale what it rotates.
inline Basis<double> exact_basis(const Quat& q) { return basis_of(normalized(Quaternion<double>{q.x, q.y, q.z, q.w})); }

/// Every property but the bounding radius, from integrals measured about `origin`. Values that are zero or equal to
/// within rounding are made exactly so. Throws Error("field: cause") if the results do not fit floats.
ShapeProperties mass_properties(std::string_view field, const VolumeIntegrals& integrals, const Position& origin = {});

/// The nearest float that is no smaller.
float round_up(double value);
Vec3 round_up(const Position& value);

}  // namespace scree
