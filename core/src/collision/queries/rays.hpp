// Casts rays that have been checked.
#pragma once

#include <optional>
#include <vector>

#include "collision/queries/scope.hpp"

namespace scree {

struct RayKernels {
  std::optional<Hit> (*closest)(const query::Scope& scope, const Ray& ray);
  bool (*any)(const query::Scope& scope, const Ray& ray);
  std::vector<Hit> (*all)(const query::Scope& scope, const Ray& ray);
};

namespace baseline {
RayKernels ray_kernels();
}
namespace avx2 {
RayKernels ray_kernels();
}

}  // namespace scree
