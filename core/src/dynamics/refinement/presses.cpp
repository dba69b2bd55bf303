#include "dynamics/refinement/presses.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string_view>

#include "dynamics/refinement/demands.hpp"

namespace scree {
namespace {

/// The forces on one island. Any number of threads may add to them.
class Press {
 public:
  void press_with(float force) { raise_to(hardest_, force); }

  /// Call once all the presses are known. The sum is kept in whole numbers, so its order does not matter.
  void add_load(float force) {
    const auto units = static_cast<std::uint64_t>(std::min(1.0F, force / hardest_) * unit);
    std::atomic_ref(load_).fetch_add(units, std::memory_order_relaxed);
  }

  /// A wedge multiplies a load, so a press must be well beyond it.
  [[nodiscard]] bool outweighs_load() {
    constexpr auto greatest = static_cast<std::uint64_t>(unit / 8);
    return hardest_ > 0 && std::atomic_ref(load_).load(std::memory_order_relaxed) < greatest;
  }
  /// N. It is complete only if the press outweighs it.
  [[nodiscard]] float load() const { return static_cast<float>(load_) / unit * hardest_; }

 private:
  static constexpr float unit = 0x1p40F;

  std::uint64_t load_ = 0;  ///< as a share of the hardest press
  float hardest_ = 0;       ///< N: the greatest force at a contact or a weld with a kinematic body
};

class PressedIslands {
 public:
  PressedIslands(const MeasureInputs& in, Verdicts& verdicts, Bodies& bodies, std::span<Press> presses)
      : in_(in), step_(in.step), verdicts_(verdicts), bodies_(bodies), presses_(presses) {}

  /// Returns whether a tile has any.
  [[nodiscard]] bool find_presses(std::uint32_t tile) const {
    bool any = false;
    for (const JointLink& link : in_.solver.joints.links_of(tile)) {
      if (!is_weld_to_kinematic(link)) continue;
      press_on(link.hosts[0]).press_with(reaction_of(link));
      any = true;
    }
    const ContactList& list = in_.contacts.lists()[tile];
    for (const Contact& contact : list.contacts) {
      if (!contact.has(Contact::Fixed) || contact.has(Contact::Refined | Contact::Elastic) || !contact.touches())
        continue;
      if (!bodies_.traits[contact.fixed_body()].has(Traits::Kinematic)) continue;
      press_on(contact.dynamic_body()).press_with(contact.total_normal_force(list.manifold_of(contact)));
      any = true;
    }
    return any;
  }

  /// Adds the sizes of a tile's weights, applied forces, inertial forces and joints' reactions. Returns false if they
  /// already explain every press on its bodies.
  [[nodiscard]] bool add_loads(std::uint32_t tile) const {
    Press* last = nullptr;
    bool any_left = false;
    for_each_pressed(tile, [&](BodyIndex index, Press& press) {
      const Velocity& before = bodies_.velocities[index];
      const Load& load = bodies_.loads[index];
      const float acceleration = step_.tolerances.gravity * std::abs(bodies_.inertias[index].gravity_scale) +
                                 length(in_.solver.bodies.velocity[index].linear - before.linear) / step_.dt;
      press.add_load(acceleration / before.inverse_mass + length(load.force) +
                     length(load.torque) / in_.shape_of(bodies_, index).inner_radius);
      any_left = any_left || (last != nullptr && last != &press && last->outweighs_load());
      last = &press;
    });
    for (const JointLink& link : in_.solver.joints.links_of(tile)) {
      Press& press = press_on(link.hosts[0]);
      if (press.outweighs_load() && !is_weld_to_kinematic(link)) press.add_load(reaction_of(link));
    }
    return any_left || (last != nullptr && last->outweighs_load());
  }

  void cut_demands(std::uint32_t tile) const {
    for_each_pressed(tile, [&](BodyIndex index, const Press& press) {
      if (bodies_.traits[index].has(Traits::Elastic)) return;
      const float sag_under_load = press.load() * bodies_.velocities[index].inverse_mass;
      if (in_.solver.bodies.sags[index] <= sag_under_load * step_.substep * step_.substep) return;
      // The body keeps its level: at a softer one the press would be light again, and it would go to and fro.
      const float most =
          std::max(sag_under_load / (2 * in_.shape_of(bodies_, index).inner_radius), DemandLimits(step_).steady_sag());
      Demand& demand = bodies_.demands.edit(index);
      demand.sag = std::min(demand.sag, most);
      demand.peak = std::min(demand.peak, most);
    });
  }

 private:
  [[nodiscard]] float reaction_of(const JointLink& link) const { return length(in_.joints.loads[link.joint].force); }

  /// Such a joint makes its dynamic body part of the press, as a pad on a ram.
  [[nodiscard]] bool is_weld_to_kinematic(const JointLink& link) const {
    const auto is_kinematic = [&](std::size_t side) {
      const BodyIndex index = in_.solver.joints.source_of(link, side).index;
      return index != none && bodies_.traits[index].has(Traits::Kinematic);
    };
    return link.kind == BatchKind::Welds && !verdicts_.refines(link.hosts[0]) && (is_kinematic(0) || is_kinematic(1));
  }

  [[nodiscard]] Press& press_on(BodyIndex index) const { return presses_[verdicts_.island_of(index)]; }

  /// Calls visit(index, press) for the solved bodies of a tile whose island's press outweighs its load so far.
  template <class Visit>
  void for_each_pressed(std::uint32_t tile, const Visit& visit) const {
    const Tiling tiles = bodies_.tiles();
    for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
      Press& press = press_on(index);
      if (press.outweighs_load() && in_.solver.bodies.in_contact[index] != 0) visit(index, press);
    }
  }

  const MeasureInputs& in_;
  const StepParameters& step_;
  Verdicts& verdicts_;
  Bodies& bodies_;
  std::span<Press> presses_;  ///< by island
};

}  // namespace

void discount_presses(const MeasureInputs& in, Verdicts& verdicts, Bodies& bodies, Arena& arena, Team& team) {
  // The loads from a field, a periodic box or another rank are not known here.
  if (!bodies.ever_seen.has(Traits::Kinematic) || in.step.field != nullptr || in.step.boundary != nullptr ||
      bodies.space.is_driven())
    return;
  const Tiling tiles = bodies.tiles();
  verdicts.find_islands(in.contacts, in.solver.joints, tiles, team);
  const Arena::Scope scope(arena);
  const std::span<Press> presses = arena.allocate_large<Press>(tiles.size);
  team.for_bodies("clear presses", tiles.size, [&](BodyIndex begin, BodyIndex end) {
    std::ranges::fill(presses.subspan(begin, end - begin), Press{});
  });
  const PressedIslands islands(in, verdicts, bodies, presses);
  const auto in_any_tile = [&](std::string_view name, FunctionRef<bool(std::uint32_t)> work) {
    std::atomic<bool> any{false};
    team.for_tiles(name, tiles, [&](std::uint32_t tile, std::size_t) {
      if (work(tile)) any.store(true, std::memory_order_relaxed);
    });
    return any.load();
  };
  if (in_any_tile("find presses", [&](std::uint32_t tile) { return islands.find_presses(tile); }) &&
      in_any_tile("weigh presses", [&](std::uint32_t tile) { return islands.add_loads(tile); }))
    team.for_tiles("discount presses", tiles, [&](std::uint32_t tile, std::size_t) { islands.cut_demands(tile); });
}

}  // namespace scree
