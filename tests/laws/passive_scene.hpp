#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scene/random.hpp"
#include "scree/joints.hpp"
#include "support/worlds.hpp"

namespace scree {

/// A few random bodies that nothing drives, at default settings: of any shape, slenderness and material, jointed or
/// not, and from 1 mm to 100 m long. They fall on a floor whose top is at y = 0, or are thrown together in empty space.
class PassiveScene {
 public:
  explicit PassiveScene(std::uint64_t seed);

  World world;
  std::vector<BodyId> bodies;
  bool has_floor = false;
  double size = 0;         ///< m
  double floor_width = 0;  ///< m, from the middle to the edge
  int steps = 0;           ///< enough for them to fall and bounce several times
  std::string description;

 private:
  double log_uniform(double low, double high);
  bool one_in(std::uint64_t count) { return random_.below(count) == 0; }
  Vec3 vector(double most_length) { return vector_cast<float>(random_.in_ball() * most_length); }
  Material material();
  Vec3 proportions();
  ShapeId shape(const Vec3& half, bool may_be_compound);
  void add_floor();
  void add_body(double& height);
  JointKind joint_kind(BodyId body);
  void add_joint_to(std::size_t index);

  tools::Random random_;
  double speed_ = 0;  ///< m/s: that of a fall through half the size
};

}  // namespace scree
