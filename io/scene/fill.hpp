// Scatters bodies through a region, clear of each other and of the bodies that are already in the scene.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scene/lattice.hpp"
#include "scene/obstacles.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

struct Fill {
  std::uint64_t count = 0;
  Region region;  ///< holds the bodies whole
  std::uint64_t seed = 0;
  float gap = 0;     ///< m: the least distance between two of its bodies; half of it is kept to anything else
  std::string name;  ///< if given, the bodies are name[0], name[1], ...
  std::vector<BodyKind> mix;
};

/// Throws as `Filler::add` would if the region is too small even with nothing else in it. It takes next to no memory.
void check_fill_may_fit(const Scene& scene, const Fill& fill, std::span<const ShapeProperties> properties);

class Filler {
 public:
  /// `properties` is `shape_properties_of(scene)`.
  Filler(Scene& scene, std::span<const ShapeProperties> properties, const Slice& slice = {})
      : scene_(scene), properties_(properties), slice_(slice), unfilled_bodies_(scene.bodies.size()) {}

  /// Appends the slice's part of a fill, which must outlive the filler. If the bodies do not fit, it adds none and
  /// throws an `Error` that says how many would.
  void add(const Fill& fill);

 private:
  /// A fill's bodies follow from this, so they can be drawn again and need not be kept.
  struct Plan {
    const Fill* fill;
    std::vector<Region> rooms;
    Lattice lattice;
    /// Ascending. If there are none, they are chosen from the lattice's free cells as the bodies are drawn.
    std::vector<std::size_t> cells;

    /// Calls visit(number, body).
    template <class Visit>
    void draw(const Visit& visit) const;
  };

  /// Calls visit(body) for each body so far, in whichever slice.
  template <class Visit>
  void for_each_body(const Visit& visit) const;
  [[nodiscard]] Plan plan_for(const Fill& fill) const;
  void omit(const BodyDefinition& body);

  Scene& scene_;
  std::span<const ShapeProperties> properties_;
  Slice slice_;
  std::size_t unfilled_bodies_;
  std::size_t fills_done_ = 0;
  std::vector<Plan> sliced_;
  std::optional<Obstacles> obstacles_;  ///< once there have been many fills
};

}  // namespace scree::tools
