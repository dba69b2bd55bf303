#pragma once

#include <cstdint>

#include "model/shapes/part.hpp"

namespace scree {

/// The parts that share a batch of curved pairs. A plane is a box with no end, a cone is a cylinder whose top has no
/// radius, and the core of a sphere is a segment of no length.
enum class Form : std::uint8_t { Box, Hull, Revolved, Ellipsoid, Segment, Custom };

inline Form form_of(const Part& part) {
  if (part.kind == PartKind::Hull) return Form::Hull;
  if (part.kind != PartKind::Curved) return part.kind < PartKind::Curved ? Form::Box : Form::Segment;
  if (part.curve == Curve::Custom) return Form::Custom;
  return part.curve == Curve::Ellipsoid ? Form::Ellipsoid : Form::Revolved;
}

}  // namespace scree
