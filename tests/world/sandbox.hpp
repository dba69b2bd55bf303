#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

/// A bin of random bodies that use every feature, and random edits to them. It keeps a plain model of what it has set.
/// An edit that throws is left out of the model.
class Sandbox {
 public:
  /// Adds the shapes and the bin, which has room for `side` x `side` bodies a layer.
  Sandbox(World& world, int side, std::uint64_t seed);

  /// Adds layers of bodies in one bulk call.
  void pour(int layers);
  /// Makes one call that adds, removes, changes or pushes a body.
  void edit();
  /// Expects the world to agree with the model, and every state to be sane.
  void expect_as_modelled() const;

 private:
  Vec3 random_vector(double size);
  Position random_place();
  Material random_material();
  AxisLocks random_locks();
  BodyDefinition random_body(const Position& position);
  void change(BodyId body, BodyDefinition& modelled);

  World& world_;
  int side_;
  tools::Random random_;
  std::array<Specimen, specimen_count> specimens_;
  std::size_t other_bodies_ = 0;
  std::map<BodyId, BodyDefinition> model_;
  std::vector<BodyId> removed_;
};

}  // namespace scree
