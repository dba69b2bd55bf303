// Where a straight line runs inside a part. Volumes that have no formula are summed along many such lines.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/shapes/part.hpp"

namespace scree {

struct Line {
  Position origin;
  Position direction;  ///< unit

  [[nodiscard]] Position at(double distance) const { return origin + direction * distance; }
};

/// A stretch of a line.
struct Chord {
  double enter = 0;
  double leave = 0;
  int depth = 1;  ///< how many of a mesh's closed shells hold it, less its cavities
};

struct Crossing {
  double distance = 0;
  std::uint32_t triangle = 0;
};

/// Lists the triangles that a line passes through between two distances, nearest first.
void find_crossings(const MeshGeometry& mesh, const Line& line, double from, double to, std::vector<Crossing>& found);

/// Appends in order the chords of a line that is given in the part's own frame. A mesh must have its features, and
/// gives every stretch whose depth is not zero.
void add_chords(const Part& part, const Line& line, std::vector<Crossing>& scratch, std::vector<Chord>& chords);

/// Parallel lines that fill a box about the origin evenly. They form a Fibonacci lattice, in which no two share a
/// coordinate, so that a face that runs along them is placed to within one line.
struct LineLattice {
  Position half_extents;
  std::size_t axis = 0;
  std::size_t count = 0;
  std::size_t variant = 0;  ///< each shifts the lines, so that the errors of many lattices cancel

  /// The cross-section that each line stands for.
  [[nodiscard]] double area() const;
  Line operator[](std::size_t index) const;
};

}  // namespace scree
