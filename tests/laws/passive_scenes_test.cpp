// What must hold for any scene that nothing drives. SCREE_SEEDS=FIRST-LAST chooses other seeds than the usual few.
#include "laws/passive_scene.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

struct Account {
  Totals totals;
  double energy = 0;  ///< J, above the floor
  double waver = 0;   ///< J: a velocity of semi-implicit Euler is half a substep older than its position
  double momentum_scale = 0;
  double angular_momentum_scale = 0;
  double lowest = 0;  ///< m: of the centres that are over the floor

  explicit Account(const PassiveScene& scene) : totals(scree::totals(scene.world)), energy(totals.kinetic_energy) {
    const double gravity = scene.has_floor ? g : 0;
    const double lag = gravity * frame / World::default_substeps / 2;
    Position middle;
    double whole_mass = 0;
    for (const BodyId body : scene.bodies) {
      const double mass = scene.world.mass_properties(body).mass;
      const Position centre = centre_of(scene.world, body);
      energy += mass * gravity * centre.y;
      waver += mass * lag * (std::abs(scene.world.velocity(body).y) + lag / 2);
      momentum_scale += mass * length(scene.world.velocity(body));
      middle += centre * mass;
      whole_mass += mass;
      if (std::max(std::abs(centre.x), std::abs(centre.z)) < scene.floor_width / 2) lowest = -worse(-centre.y, -lowest);
    }
    middle = middle / whole_mass;
    totals.angular_momentum -= cross(middle, totals.momentum);
    for (const BodyId body : scene.bodies) {
      const Position velocity = widen(scene.world.velocity(body)) - totals.momentum / whole_mass;
      angular_momentum_scale +=
          length(spin_momentum(scene.world, body)) +
          scene.world.mass_properties(body).mass * length(centre_of(scene.world, body) - middle) * length(velocity);
    }
  }
};

testing::AssertionResult obeys_the_laws(PassiveScene& scene) {
  const Account first(scene);
  for (int step = 1; step <= scene.steps; ++step) {
    scene.world.step(frame);
    const Account now(scene);
    const auto failure = [&](const char* what, double value) {
      return testing::AssertionFailure() << what << ' ' << value << " at step " << step << ": " << scene.description;
    };
    const double gain = (now.energy - now.waver - first.energy - first.waver) / first.energy;
    if (!(gain < 0.02)) return failure("energy has risen by", gain);
    if (scene.has_floor) {
      if (!(now.lowest >= -0.01 * scene.size))
        return failure("a centre is under the floor, by this many sizes:", -now.lowest / scene.size);
      continue;
    }
    const double drift = length(now.totals.momentum - first.totals.momentum) / first.momentum_scale;
    if (!(drift < 1e-3)) return failure("momentum has changed by", drift);
    const double turn =
        length(now.totals.angular_momentum - first.totals.angular_momentum) / first.angular_momentum_scale;
    if (!(turn < 0.05)) return failure("angular momentum has changed by", turn);
  }
  if (!scene.world.set_aside().empty()) return testing::AssertionFailure() << "set aside: " << scene.description;
  return testing::AssertionSuccess();
}

TEST(PassiveScenes, GainNoEnergyKeepTheirMomentumAndStayAboveTheFloor) {
  const auto [first, last] = chosen_seeds(1, 200);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    PassiveScene scene(seed);
    EXPECT_TRUE(obeys_the_laws(scene)) << "seed " << seed;
  }
}

// Each has a slender or jointed body that is whipped about, trodden on or shot, deep in refinement.
TEST(PassiveScenes, TheHardestObeyTheLawsToo) {
  for (const std::uint64_t seed : {791, 1667, 1678, 2186, 2379, 2790, 3265, 4218}) {
    PassiveScene scene(seed);
    EXPECT_TRUE(obeys_the_laws(scene)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace scree
