#pragma once

#include <optional>
#include <span>

#include "model/shapes/mass.hpp"
#include "model/shapes/part.hpp"

namespace scree {

/// The integrals over the union of some parts, measured from `origin`, or nothing if no two overlap. `solids` has each
/// part's properties in its own frame.
std::optional<VolumeIntegrals> integrate_union(std::span<const Part> parts, std::span<const ShapeProperties> solids,
                                               const Position& origin);

}  // namespace scree
