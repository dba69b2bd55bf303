// Finds the pieces of two bodies' shapes, of any kinds, that overlap now or did so on their way.
#pragma once

#include <cstdint>
#include <optional>

#include "collision/continuous/path.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/function_ref.hpp"

namespace scree {

/// A piece of each body, as `for_each_piece` numbers them.
struct PiecePair {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

struct OverlapSearch {
  const Bodies& bodies;
  const ShapeTable& shapes;
  double tolerance;  ///< m
  /// For two pieces, the distance or the time below which they count; or nothing, to pass over them.
  FunctionRef<std::optional<double>(PiecePair)> limit_for;
  /// Is given the time too, if there is one. Returns whether to go on.
  FunctionRef<bool(PiecePair, double)> found;

  /// With the bodies where they are. No limit is more than `reach`.
  void find_near(BodyIndex a, BodyIndex b, double reach) const;
  /// Finds when pieces first overlap, from `start` to `end`. It may miss an overlap that is no deeper than the
  /// tolerance, or than 1/512 of the distance that turning moves them.
  void find_crossings(const Path& a, const Path& b, double start, double end) const;

 private:
  void find_near_image(BodyIndex a, BodyIndex b, const Image& of_b, double reach) const;
};

}  // namespace scree
