#include "model/shapes/mass.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "base/math/checks.hpp"

namespace scree {
namespace {

/// Far above the rounding of a long sum of doubles, and far below that of one float.
constexpr double negligible = 1e-10;

/// Adds weight · v vᵀ.
void add_square(Symmetric3<double>& sum, const Position& v, double weight) {
  const Position w = v * weight;
  sum = {sum.xx + w.x * v.x, sum.yy + w.y * v.y, sum.zz + w.z * v.z,
         sum.xy + w.x * v.y, sum.xz + w.x * v.z, sum.yz + w.y * v.z};
}

float rounded(double value, double scale) {
  return std::abs(value) <= negligible * scale ? 0.0F : static_cast<float>(value);
}

void equalise(double& value, double other) {
  if (std::abs(value - other) <= negligible * other) value = other;
}

void check_fit(std::string_view field, std::string_view quantity, double value) {
  if (value >= std::numeric_limits<float>::min() && value <= std::numeric_limits<float>::max()) return;
  check::fail(field, std::string("the shape is too ") + (value > 1 ? "large" : "small") + ": its " +
                         std::string(quantity) + " of " + check::text_of(value) + " does not fit a float");
}

}  // namespace

void VolumeIntegrals::add_tetrahedron(const Position& a, const Position& b, const Position& c) {
  const double size = dot(a, cross(b, c)) / 6;
  const Position sum = a + b + c;
  volume += size;
  first += sum * (size / 4);
  for (const Position& v : {a, b, c, sum}) add_square(second, v, size / 20);
}

void VolumeIntegrals::add_plate(const Position& a, const Position& b, const Position& c, double thickness) {
  const double size = length(cross(b - a, c - a)) / 2 * thickness;
  const Position sum = a + b + c;
  volume += size;
  first += sum * (size / 3);
  for (const Position& v : {a, b, c, sum}) add_square(second, v, size / 12);
}

void VolumeIntegrals::add_rod(const Position& a, const Position& b, double area) {
  const double size = length(b - a) * area;
  volume += size;
  first += (a + b) * (size / 2);
  add_square(second, a + b, size / 4);
  add_square(second, b - a, size / 12);
}

void VolumeIntegrals::add(const VolumeIntegrals& other, double weight) {
  using Sums = Symmetric3<double>;
  volume += other.volume * weight;
  first += other.first * weight;
  for (double Sums::*entry : {&Sums::xx, &Sums::yy, &Sums::zz, &Sums::xy, &Sums::xz, &Sums::yz})
    second.*entry += other.second.*entry * weight;
}

void VolumeIntegrals::add_solid(const ShapeProperties& solid, const Position& centroid, const Basis<double>& basis) {
  const double size = solid.volume;
  volume += size;
  first += centroid * size;
  add_square(second, centroid, size);

  // The mean of x xᵀ is trace(I) / 2 - I. A term u vᵀ + v uᵀ is ((u + v)² - (u - v)²) / 2.
  const InertiaTensor& inertia = solid.unit_inertia;
  const double half_trace = (double{inertia.xx} + inertia.yy + inertia.zz) / 2;
  const auto add_axis = [&](const Position& u, const Position& v, double moment, double product) {
    add_square(second, u, size * (half_trace - moment));
    add_square(second, u + v, -size * product / 2);
    add_square(second, u - v, size * product / 2);
  };
  add_axis(basis.x, basis.y, inertia.xx, inertia.xy);
  add_axis(basis.y, basis.z, inertia.yy, inertia.yz);
  add_axis(basis.z, basis.x, inertia.zz, inertia.xz);
}

ShapeProperties mass_properties(std::string_view field, const VolumeIntegrals& integrals, const Position& origin) {
  const double volume = integrals.volume;
  check_fit(field, "volume", volume);
  const Position shift = integrals.first / volume;
  Symmetric3<double> spread = integrals.second;
  add_square(spread, shift, -volume);

  Position moments = Position{spread.yy + spread.zz, spread.xx + spread.zz, spread.xx + spread.yy} / volume;
  equalise(moments.y, moments.x);
  equalise(moments.z, moments.x);
  equalise(moments.z, moments.y);
  for (const double moment : {moments.x, moments.y, moments.z}) {
    check_fit(field, "inertia", moment * volume);
    check_fit(field, "inertia per kilogram", moment);
  }

  const auto product = [&](double integral, double a, double b) {
    return rounded(-integral / volume, std::sqrt(a * b));
  };
  const double size = std::sqrt(std::max({moments.x, moments.y, moments.z}));
  const Position centroid = origin + shift;
  const Vec3 diagonal = vector_cast<float>(moments);
  return {.volume = static_cast<float>(volume),
          .centroid = {rounded(centroid.x, size), rounded(centroid.y, size), rounded(centroid.z, size)},
          .unit_inertia = {diagonal.x, diagonal.y, diagonal.z, product(spread.xy, moments.x, moments.y),
                           product(spread.xz, moments.x, moments.z), product(spread.yz, moments.y, moments.z)}};
}

float round_up(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest < value ? std::nextafter(nearest, std::numeric_limits<float>::infinity()) : nearest;
}

Vec3 round_up(const Position& value) { return {round_up(value.x), round_up(value.y), round_up(value.z)}; }

}  // namespace scree
