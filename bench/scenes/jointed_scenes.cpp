#include "bench/scenes/jointed_scenes.hpp"

#include <numbers>
#include <vector>

#include "bench/scenes/scene_parts.hpp"

namespace scree::tools::bench {
namespace {

/// One body of a ragdoll, and the joint to an earlier one.
struct Limb {
  ShapeId shape;
  Vec3 centre;
  Quat orientation;
  std::size_t parent = 0;
  Vec3 anchor;
  JointKind joint;
};

/// A figure 1.8 m tall that lies on its back, with its head towards +z and its arms spread. Only neighbours touch.
std::vector<Limb> ragdoll_limbs(Scene& scene) {
  constexpr float half_root = std::numbers::sqrt2_v<float> / 2;
  constexpr Quat along_x{0, 0, half_root, half_root};
  constexpr Quat along_z{half_root, 0, 0, half_root};
  const auto capsule = [&](float radius, float half_height) { return scene.add_shape(Capsule{radius, half_height}); };
  const auto socket = [](const Vec3& axis, float cone, float twist) { return BallJoint{axis, cone, {-twist, twist}}; };
  const auto fold = [](const Vec3& axis) { return HingeJoint{.axis = axis, .limits = {-0.05F, 2.3F}}; };

  std::vector<Limb> limbs{
      {capsule(0.12F, 0.06F), {0, 0, 0.1F}, along_x},                                                       // pelvis
      {capsule(0.14F, 0.09F), {0, 0, 0.42F}, along_z, 0, {0, 0, 0.2F}, socket({0, 0, 1}, 0.6F, 0.5F)},      // chest
      {scene.add_shape(Sphere{0.11F}), {0, 0, 0.78F}, {}, 1, {0, 0, 0.66F}, socket({0, 0, 1}, 0.7F, 1.0F)}  // head
  };
  const ShapeId upper_arm = capsule(0.055F, 0.11F);
  const ShapeId forearm = capsule(0.05F, 0.14F);
  const ShapeId thigh = capsule(0.08F, 0.14F);
  const ShapeId shin = capsule(0.065F, 0.17F);
  for (const float side : {-1.0F, 1.0F}) {
    limbs.push_back(
        {upper_arm, {side * 0.33F, 0, 0.53F}, along_x, 1, {side * 0.18F, 0, 0.53F}, socket({side, 0, 0}, 1.4F, 0.8F)});
    limbs.push_back(
        {forearm, {side * 0.67F, 0, 0.53F}, along_x, limbs.size() - 1, {side * 0.49F, 0, 0.53F}, fold({0, 0, side})});
    limbs.push_back({thigh, {side * 0.1F, 0, -0.22F}, along_z, 0, {side * 0.1F, 0, 0}, socket({0, 0, -1}, 1.0F, 0.4F)});
    limbs.push_back(
        {shin, {side * 0.1F, 0, -0.67F}, along_z, limbs.size() - 1, {side * 0.1F, 0, -0.44F}, fold({-1, 0, 0})});
  }
  return limbs;
}

void add_ragdoll(Scene& scene, std::span<const Limb> limbs, const Position& centre, const Quat& turn) {
  const auto placed = [&](const Vec3& point) { return centre + vector_cast<double>(rotate(turn, point)); };
  const std::size_t root = scene.bodies.size();
  for (const Limb& limb : limbs) {
    const std::size_t body = scene.bodies.size();
    scene.bodies.push_back(
        {.shape = limb.shape, .position = placed(limb.centre), .orientation = turn * limb.orientation});
    if (body == root) continue;
    JointKind kind = limb.joint;
    if (auto* ball = std::get_if<BallJoint>(&kind)) ball->axis = rotate(turn, ball->axis);
    if (auto* hinge = std::get_if<HingeJoint>(&kind)) hinge->axis = rotate(turn, hinge->axis);
    scene.joints.push_back({.first = scene_body(root + limb.parent),
                            .second = scene_body(body),
                            .anchor = placed(limb.anchor),
                            .kind = kind});
  }
}

/// Any heading, and a tilt of up to 0.15 rad.
Quat nearly_level(Random& random) {
  const Quat any = random.orientation();
  const Vec3 tilt = vector_cast<float>(random.in_box({0.05, 0, 0.05}));
  return normalized(Quat{tilt.x, 0, tilt.z, 1} * Quat{0, any.y, 0, any.w});
}

/// These only tell a jointed scene from one that has come apart. Beside Jolt, its gaps are the limit.
void limit_gaps(Workload& workload, double mean, double p99) {
  workload.quality.limits.push_back({Figure::JointGapMean, 0, mean, Rival::NoLarger});
  workload.quality.limits.push_back({Figure::JointGapP99, 0, p99, Rival::NoLarger});
}

}  // namespace

Workload ragdolls(std::size_t bodies) {
  constexpr std::size_t layers = 20;
  constexpr double pitch = 2.2;
  constexpr double layer_pitch = 0.6;
  Random random(1);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  const std::vector<Limb> limbs = ragdoll_limbs(scene);
  const std::size_t side = square_side(bodies, 2 * layers * limbs.size(), 1);
  const double half = static_cast<double>(side) * pitch / 2;
  add_bin(workload, {.half_x = 2 * half, .half_z = half, .height = 30});

  const Lattice lattice{{2 * side, layers, side}, pitch, 0.05};
  for (const std::uint32_t index : shuffled(lattice.size(), random)) {
    Position centre = lattice.jittered_point(index, random);
    centre.y *= layer_pitch / pitch;
    add_ragdoll(scene, limbs, centre, nearly_level(random));
  }
  limit_gaps(workload, 0.01, 0.05);
  return workload;
}

/// It starts level, and its first row is jointed to the world.
Workload net(std::size_t bodies) {
  constexpr double pitch = 0.5;
  const std::size_t side = square_side(bodies, 1, 2);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  const ShapeId bead = scene.add_shape(Sphere{0.2F});
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      const std::size_t body = scene.bodies.size();
      const Position centre = vector_cast<double>(Counts{column, 0, row}) * pitch;
      scene.bodies.push_back({.shape = bead, .position = centre});
      const auto join = [&](BodyId neighbour, const Position& direction) {
        scene.joints.push_back(
            {.first = neighbour, .second = scene_body(body), .anchor = centre + direction * (pitch / 2)});
      };
      join(row == 0 ? BodyId{} : scene_body(body - side), {0, 0, -1});
      if (column > 0) join(scene_body(body - 1), {-1, 0, 0});
    }
  }
  limit_gaps(workload, pitch / 4, pitch);
  return workload;
}

}  // namespace scree::tools::bench
