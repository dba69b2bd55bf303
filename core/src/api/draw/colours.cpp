// A colour for each body. Islands and the solver's colours are not kept by a step, so they are found again here.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "api/world/access.hpp"
#include "dynamics/contacts/link.hpp"
#include "dynamics/contacts/pressing_pairs.hpp"
#include "dynamics/refinement/census.hpp"
#include "model/bodies/body_checks.hpp"
#include "parallel/colouring.hpp"
#include "parallel/union_find.hpp"
#include "scree/draw.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

constexpr Colour static_grey{184, 183, 181};
constexpr Colour kinematic_slate{112, 128, 150};
constexpr Colour pale{226, 222, 212};
constexpr Colour awake_orange{240, 146, 62};
constexpr Colour asleep_blue{92, 122, 178};

/// Warm and cool stones, which look good in a heap.
constexpr std::array<Colour, 8> stones{{{226, 112, 74},
                                        {240, 172, 88},
                                        {238, 212, 150},
                                        {236, 230, 216},
                                        {72, 160, 152},
                                        {62, 112, 146},
                                        {142, 186, 176},
                                        {196, 84, 70}}};

/// Colours that are easy to tell apart.
constexpr std::array<Colour, 12> labels{{{66, 126, 206},
                                         {242, 148, 52},
                                         {84, 176, 92},
                                         {220, 76, 76},
                                         {150, 106, 200},
                                         {238, 208, 70},
                                         {68, 190, 200},
                                         {234, 132, 184},
                                         {146, 102, 72},
                                         {170, 210, 96},
                                         {52, 72, 140},
                                         {30, 122, 106}}};

/// Fibonacci hashing, twice, so that the regular numbering of a lattice makes no stripes.
std::uint32_t scrambled(std::uint32_t index) {
  constexpr std::uint32_t golden = 0x9E3779B9U;
  index *= golden;
  return ((index ^ (index >> 15U)) * golden) >> 16U;
}

Colour heat(float fraction) {
  constexpr std::array<Vec3, 5> stops{{{52, 84, 160}, {56, 164, 184}, {132, 200, 120}, {248, 206, 80}, {222, 62, 50}}};
  const float place = (fraction < 1 ? fraction : 1) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mix =
      vector_cast<std::uint8_t>(stops[below] + (stops[below + 1] - stops[below]) * (place - static_cast<float>(below)));
  return {mix.x, mix.y, mix.z};
}

Colour level_colour(std::size_t level) {
  return level == 0 ? pale : heat(static_cast<float>(level - 1) / (deepest_level - 1));
}

bool is_dynamic(const Bodies& bodies, Slot slot) {
  return slot != none && bodies.slots[slot].generation % 2 == 1 &&
         !bodies.traits[bodies.slots[slot].index].has(Traits::Fixed | Traits::Disabled);
}

bool is_grain_to_colour(const Bodies& bodies, Slot slot) {
  return is_dynamic(bodies, slot) && !bodies.traits[bodies.slots[slot].index].has(Traits::Wall);
}

/// By slot, the lowest slot in the body's island.
std::vector<Slot> find_islands(const Bodies& bodies, const ContactStore& contacts, const JointStore& joints) {
  const auto slots = static_cast<Slot>(bodies.slots.size());
  UnionFind islands(std::pmr::new_delete_resource());  // Several threads may be drawing.
  islands.reset(slots);
  const auto unite = [&](Slot a, Slot b) {
    if (is_dynamic(bodies, a) && is_dynamic(bodies, b)) islands.unite(a, b);
  };
  for (BodyIndex index = 0; index < bodies.size(); ++index) {
    for (const Contact& contact : contacts.contacts_in(bodies.contacts[index])) {
      if (contact.touches()) unite(bodies.poses[index].slot, contact.partner);
    }
  }
  for (const Joint& joint : joints.joints) {
    if (joint.exists()) unite(joint.bodies[0], joint.bodies[1]);
  }
  std::vector<Slot> roots(slots);
  for (Slot slot = 0; slot < slots; ++slot) roots[slot] = islands.find(slot);
  return roots;
}

/// By slot, one more than the highest colour among the body's contacts. It follows the solver's rule: greedily, each
/// kind of batch apart within a tile, and all the contacts that cross a border together.
std::vector<std::uint32_t> count_solver_colours(const Bodies& bodies, const ContactStore& contacts) {
  std::vector<std::array<ColourSet, batch_kind_count + 1>> taken(bodies.slots.size());
  std::vector<std::uint32_t> counts(bodies.slots.size());
  for (BodyIndex index = 0; index < bodies.awake_count; ++index) {
    const Slot owner = bodies.poses[index].slot;
    for (const Contact& contact : contacts.contacts_in(bodies.contacts[index])) {
      const Slot a = is_dynamic(bodies, owner) ? owner : contact.partner;
      const Slot b = is_dynamic(bodies, contact.partner) ? contact.partner : owner;
      if (!contact.touches() || !is_dynamic(bodies, a)) continue;
      const bool crosses = bodies.contacts[bodies.slots[b].index].list != bodies.contacts[index].list;
      const std::size_t set = crosses ? batch_kind_count : static_cast<std::size_t>(batch_kind_of(contact));
      const std::uint32_t count = take_colour(taken[a][set], taken[b][set]) + 1;
      for (const Slot slot : {a, b}) counts[slot] = std::max(counts[slot], count);
    }
  }
  return counts;
}

/// By slot, from 0 for the smallest dynamic body to 1 for the largest.
std::vector<float> rank_sizes(const Bodies& bodies, const ShapeTable& shapes) {
  std::vector<float> sizes(bodies.slots.size());
  float least = std::numeric_limits<float>::infinity();
  float most = -least;
  for (const Pose& pose : bodies.poses) {
    const float volume = shapes[pose.shape].shape.properties.volume;
    if (!is_grain_to_colour(bodies, pose.slot) || !(volume > 0)) continue;
    least = std::min(least, sizes[pose.slot] = std::log(volume));
    most = std::max(most, sizes[pose.slot]);
  }
  for (float& size : sizes) size = most > least ? std::max((size - least) / (most - least), 0.0F) : 0.5F;
  return sizes;
}

/// By slot, the force on a body as a share of three times the mean among the dynamic ones that bear any.
std::vector<float> rank_forces(const Bodies& bodies, const ContactStore& contacts) {
  std::vector<float> forces(bodies.slots.size());
  for (const auto& [a, b, force] : pressing_pairs(bodies, contacts)) {
    for (const Slot slot : {a, b}) forces[slot] += is_grain_to_colour(bodies, slot) ? force : 0;
  }
  const double total = std::accumulate(forces.begin(), forces.end(), 0.0);
  const auto bearing = static_cast<double>(std::ranges::count_if(forces, [](float force) { return force > 0; }));
  for (float& force : forces) force = force > 0 ? static_cast<float>(force * bearing / (3 * total)) : 0;
  return forces;
}

}  // namespace

void colour_bodies(const World& world, const Colouring& colouring, std::span<const BodyId> bodies,
                   std::span<Colour> colours) {
  const WorldState& state = world_state(world);
  const Bodies& all = state.bodies;
  const ColourBy by = colouring.by;
  if (by > ColourBy::Force) check::fail("by", "is not one of the ways to colour bodies");
  const float top_speed = check::positive("top_speed", colouring.top_speed.value_or(10 * state.settings.length_scale));
  check_same_count("colours", colours.size(), bodies.size());
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(all, bodies[i]); });

  std::vector<std::uint32_t> numbers;
  if (by == ColourBy::Island) numbers = find_islands(all, state.contacts, state.joints);
  if (by == ColourBy::SolverColour) numbers = count_solver_colours(all, state.contacts);
  std::vector<float> ranks;
  if (by == ColourBy::Size) ranks = rank_sizes(all, state.shapes);
  if (by == ColourBy::Force) ranks = rank_forces(all, state.contacts);
  std::ranges::transform(bodies, colours.begin(), [&](BodyId body) {
    const BodyIndex index = all.slots[body.index].index;
    if (all.traits[index].has(Traits::Static | Traits::Disabled)) return static_grey;
    if (by == ColourBy::Speed) return heat(length(all.velocities[index].linear) / top_speed);
    if (by == ColourBy::Sleep) return all.is_active(index) ? awake_orange : asleep_blue;
    if (all.traits[index].has(Traits::Kinematic | Traits::Wall)) return kinematic_slate;
    if (by == ColourBy::Body) return stones[scrambled(body.index) % stones.size()];
    if (by == ColourBy::Level) return level_colour(census_of(world).level_of(body));
    if (by == ColourBy::Size || by == ColourBy::Force) return heat(ranks[body.index]);
    const std::uint32_t number = by == ColourBy::Material ? all.material(index).id : numbers[body.index];
    if (by == ColourBy::Island) return labels[scrambled(number) % labels.size()];
    return number == 0 ? pale : labels[(number - 1) % labels.size()];
  });
}

}  // namespace scree
