#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scene/random.hpp"
#include "scree/scree.hpp"

namespace scree {

/// What a user's function throws in these tests.
struct UserFailure {};

/// Lets a test make the users' functions throw. They all call `pass`.
struct Tripwire {
  int calls_left = -1;  ///< negative for never

  void pass() {
    if (calls_left < 0) return;
    if (calls_left-- == 0) throw UserFailure{};
  }
};

CustomConvex custom_egg(Tripwire& tripwire);
/// A pull towards the origin, which is NaN for one body in sixteen if `faulty`.
ForceField well(Tripwire& tripwire, bool faulty);
/// It keeps the contacts whose normals rise, and halves their friction.
ContactHook one_way(Tripwire& tripwire);

/// Arguments for any call. Most are ordinary. Some are allowed but extreme, and a few must be refused.

class RandomValues {
 public:
  /// `extremes` is how many numbers in a thousand are extreme.
  RandomValues(std::uint64_t seed, std::uint64_t extremes) : random_(seed), extremes_(extremes) {}

  std::size_t below(std::size_t count) { return random_.below(count); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  /// Now and then it is a handle that was never given out.
  template <class Id>
  Id one_of(const std::vector<Id>& handles) {
    if (handles.empty() || one_in(50))
      return {static_cast<std::uint32_t>(random_.bits() >> below(64)), one_in(2) ? 1U : 0U};
    return handles[below(handles.size())];
  }

  template <class Make>
  auto several(std::size_t most, const Make& make) {
    std::vector<decltype(make())> values(below(most + 1));
    for (auto& value : values) value = make();
    return values;
  }

  template <class Enum>
  Enum choice(std::size_t count) {
    return static_cast<Enum>(one_in(50) ? 200 : below(count));
  }

  float number(float low, float high);
  float size() { return number(0.15F, 0.8F); }
  Vec3 vector(float size) { return {number(-size, size), number(-size, size), number(-size, size)}; }
  Position place() { return {number(-3, 3), number(0, 4), number(-3, 3)}; }
  Quat orientation();
  Material material();
  CollisionFilter filter();
  AxisLocks locks();
  BodyState state() { return {place(), orientation(), vector(one_in(5) ? 200 : 3), vector(5)}; }
  MassProperties mass_properties();
  BodyDefinition body(ShapeId shape);
  Compound::Child child(ShapeId shape);
  Mesh mesh();
  HeightField height_field();
  JointLimits limits();
  JointMotor motor();
  JointSpring spring();
  JointDefinition joint(BodyId first, BodyId second);
  Character character();

 private:
  JointKind joint_kind();

  tools::Random random_;
  std::uint64_t extremes_;
};

}  // namespace scree
