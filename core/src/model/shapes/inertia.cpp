#include "model/shapes/inertia.hpp"

#include <cmath>
#include <cstddef>

#include "base/math/algebra.hpp"

namespace scree {

// Jacobi's method: each rotation about one axis zeroes the product of inertia of the other two.
PrincipalInertia principal_inertia(const InertiaTensor& tensor) {
  if (tensor.xy == 0 && tensor.xz == 0 && tensor.yz == 0) return {{tensor.xx, tensor.yy, tensor.zz}, {}};

  // Convergence is quadratic, and five iterations reach a double's precision.
  constexpr std::size_t iterations = 8;
  Position moments{tensor.xx, tensor.yy, tensor.zz};
  Position products{tensor.yz, tensor.xz, tensor.xy};  // indexed by the axis that each leaves out
  Quaternion<double> rotation;
  for (std::size_t turn = 0; turn < 3 * iterations; ++turn) {
    const std::size_t axis = turn % 3;
    const std::size_t p = (axis + 1) % 3;
    const std::size_t q = (axis + 2) % 3;
    const double product = component(products, axis);
    if (std::abs(product) <= 1e-18 * (std::abs(component(moments, p)) + std::abs(component(moments, q)))) continue;

    // The smaller root of t² + 2 t cot 2θ = 1 is tan θ for a turn of at most 45°.
    const double cotangent = (component(moments, p) - component(moments, q)) / (2 * product);
    const double tangent = (cotangent < 0 ? -1 : 1) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
    const double cosine = 1 / std::sqrt(tangent * tangent + 1);
    const double sine = tangent * cosine;
    component(moments, p) += tangent * product;
    component(moments, q) -= tangent * product;
    const Position before = products;
    component(products, axis) = 0;
    component(products, q) = cosine * component(before, q) + sine * component(before, p);
    component(products, p) = cosine * component(before, p) - sine * component(before, q);

    Position half_tangent;
    component(half_tangent, axis) = sine / (1 + cosine);
    rotation = normalized(rotation * Quaternion<double>{half_tangent.x, half_tangent.y, half_tangent.z, 1});
  }
  return {vector_cast<float>(moments),
          {static_cast<float>(rotation.x), static_cast<float>(rotation.y), static_cast<float>(rotation.z),
           static_cast<float>(rotation.w)}};
}

}  // namespace scree
