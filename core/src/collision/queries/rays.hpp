// Casts rays that have been checked.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "collision/queries/scope.hpp"

namespace scree {

/// The most rays that a kernel takes at once.
constexpr std::size_t rays_a_block = 128;

struct RayKernels {
  std::optional<Hit> (*closest)(const query::Scope& scope, const Ray& ray);
  bool (*any)(const query::Scope& scope, const Ray& ray);
  std::vector<Hit> (*all)(const query::Scope& scope, const Ray& ray);
  /// Whether the two below may take so many rays. They give the same results as the first two, sooner.
  bool (*suits_blocks)(const query::Scope& scope, std::size_t rays);
  void (*closest_each)(const query::Scope& scope, std::span<const Ray> rays, std::span<std::optional<Hit>> hits);
  void (*any_each)(const query::Scope& scope, std::span<const Ray> rays, std::span<std::uint8_t> blocked);
};

namespace baseline {
RayKernels ray_kernels();
}
namespace avx2 {
RayKernels ray_kernels();
}

}  // namespace scree
