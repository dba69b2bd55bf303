// A region cut into equal cells that hold one body each.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "scene/convex_part.hpp"

namespace scree::tools {

class Lattice {
 public:
  /// As many cells of at least `least_cell` as fit, or at most `most_cells` larger ones if that is fewer.
  Lattice(const Region& region, const Position& least_cell, std::size_t most_cells);

  [[nodiscard]] static double most_cells_in(const Region& region, const Position& least_cell);

  /// Takes away the cells that a part reaches into. Touching is allowed.
  void block(const ConvexPart& part);

  /// Takes away one cell, and returns whether it was free.
  bool take(std::size_t cell);

  [[nodiscard]] bool is_finest() const { return is_finest_; }
  [[nodiscard]] std::size_t cell_count() const { return blocked_.size(); }
  [[nodiscard]] std::size_t free_count() const { return free_count_; }
  [[nodiscard]] bool is_free(std::size_t cell) const { return !blocked_[cell]; }
  [[nodiscard]] Position cell_size() const { return cell_size_; }
  /// Cells run along x, then z, then y.
  [[nodiscard]] Position centre(std::size_t cell) const;
  /// What a part must reach to block the cell.
  [[nodiscard]] Region inside_of(std::size_t cell) const;

 private:
  using Index = std::array<std::size_t, 3>;

  [[nodiscard]] Position corner(const Index& index) const;
  /// Rounds up, to no more than the counts.
  [[nodiscard]] Index index_above(const Position& cells) const;
  void block_by_mesh(const ConvexPart& mesh);
  void block_within(const ConvexPart& part, const Index& first, const Index& last);
  [[nodiscard]] std::size_t cell_at(const Index& index) const;

  Position origin_;
  Position cell_size_;
  Position slack_;  ///< how far a part may reach into a cell and still count as touching it
  Index counts_{};
  std::vector<bool> blocked_;
  std::size_t free_count_ = 0;
  bool is_finest_ = true;
};

}  // namespace scree::tools
