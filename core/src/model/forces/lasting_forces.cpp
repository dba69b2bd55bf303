#include "model/forces/lasting_forces.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/placed_manifold.hpp"

namespace scree {
namespace {

constexpr std::size_t entries_per_task = 1024;

struct Ground {
  Vec3 normal;
  float separation = 0;
  float force = 0;  ///< in the last step
};

Ground ground_of(const Bodies& bodies, const ContactList& list, const Contact& contact) {
  const Manifold* const manifold = list.manifold_of(contact);
  const Pose a = pose_beside_b(bodies, contact, manifold);
  const Vec3 offset = vector_cast<float>(bodies.poses[contact.b].origin - a.origin);
  const Vec3 normal = manifold != nullptr  ? rotate(a.orientation, manifold->normal)
                      : length(offset) > 0 ? normalized(offset)
                                           : Vec3{0, 1, 0};
  return {normal, static_cast<float>(separation_of(contact, list, bodies)), contact.total_normal_force(manifold)};
}

void raise_to(std::uint64_t& word, std::uint64_t value) {
  const std::atomic_ref shared(word);
  for (std::uint64_t seen = shared.load(std::memory_order_relaxed);
       seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed);) {
  }
}

}  // namespace

BodyGraph::Edge LastingForces::edge_of(Slot slot, std::string_view name) const {
  BodyGraph::Edge found = none;
  graph_.for_each(slot, [&](BodyGraph::Edge edge, Slot) { found = entries_[edge].name() == name ? edge : found; });
  return found;
}

void LastingForces::set(Slot slot, std::string_view name, const LastingForce& force) {
  BodyGraph::Edge edge = edge_of(slot, name);
  if (edge == none) {
    graph_.reserve(1, std::size_t{slot} + 1);
    entries_.grow_to(graph_.edge_limit() + 1, {});
    edge = graph_.add(slot, none);
    entries_[edge] = {.slot = slot, .name_length = static_cast<std::uint8_t>(name.size())};
    std::ranges::copy(name, entries_[edge].characters.begin());
  }
  tangential_count_ = tangential_count_ + (force.tangential ? 1 : 0) - (entries_[edge].force.tangential ? 1 : 0);
  entries_[edge].force = force;
}

const LastingForce* LastingForces::find(Slot slot, std::string_view name) const {
  const BodyGraph::Edge edge = edge_of(slot, name);
  return edge != none ? &entries_[edge].force : nullptr;
}

void LastingForces::erase(BodyGraph::Edge edge) {
  tangential_count_ -= entries_[edge].force.tangential ? 1 : 0;
  entries_[edge] = {};
  graph_.remove(edge);
}

bool LastingForces::remove(Slot slot, std::string_view name) {
  const BodyGraph::Edge edge = edge_of(slot, name);
  if (edge != none) erase(edge);
  return edge != none;
}

void LastingForces::forget(Slot slot) {
  while (graph_.first(slot) != none) erase(graph_.first(slot));
}

BodyIndex LastingForces::index_led_by(const Bodies& bodies, BodyGraph::Edge edge) const {
  const Slot slot = entries_[edge].slot;
  if (slot == none || graph_.first(slot) != edge) return none;
  const BodyIndex index = bodies.slots[slot].index;
  return bodies.is_active(index) && !bodies.traits[index].has(Traits::Fixed) ? index : none;
}

void LastingForces::find_grounds(const Bodies& bodies, const ContactStore& contacts, const Tolerances& tolerances,
                                 Team& team) {
  const std::span<const ContactList> lists = contacts.lists();
  grounds_.assign(bodies.awake_count, 0);
  list_starts_.assign(1, 0);
  for (const ContactList& list : lists)
    list_starts_.push_back(list_starts_.back() + static_cast<std::uint32_t>(list.contacts.size()));
  team.for_each("find grounds", lists.size(), [&](std::size_t tile, std::size_t) {
    std::uint32_t number = list_starts_[tile];
    for (const Contact& contact : lists[tile].contacts) {
      ++number;
      for (const BodyIndex index : {contact.a, contact.b}) {
        if (!contact.touches() || !bodies.is_awake(index) || graph_.first(bodies.poses[index].slot) == none) continue;
        const Ground ground = ground_of(bodies, lists[tile], contact);
        // The bits of floats that are not negative are in the same order as their values.
        const std::uint64_t force = std::bit_cast<std::uint32_t>(ground.force > 0 ? ground.force : 0.0F);
        const float size =
            tolerances.size(bodies.poses[contact.a].bounding_radius, bodies.poses[contact.b].bounding_radius);
        if (ground.separation <= 2 * Tolerances::slop(size)) raise_to(grounds_[index], force << 32U | number);
      }
    }
  });
}

Vec3 LastingForces::along_ground(const Bodies& bodies, const ContactStore& contacts, BodyIndex index,
                                 const Vec3& force) const {
  if (!bodies.is_awake(index) || grounds_[index] == 0) return {};
  const std::uint32_t number = static_cast<std::uint32_t>(grounds_[index]) - 1;
  const auto tile = static_cast<std::size_t>(std::ranges::upper_bound(list_starts_, number) - list_starts_.begin() - 1);
  const ContactList& list = contacts.lists()[tile];
  const Vec3 normal = ground_of(bodies, list, list.contacts[number - list_starts_[tile]]).normal;
  return force - normal * dot(normal, force);
}

void LastingForces::apply(Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team) {
  if (graph_.empty()) return;
  if (tangential_count_ != 0) find_grounds(bodies, contacts, step.tolerances, team);
  team.for_ranges(
      "lasting forces", graph_.edge_limit(), entries_per_task, [&](std::size_t begin, std::size_t end, std::size_t) {
        for (auto first = static_cast<BodyGraph::Edge>(begin); first < end; ++first) {
          const BodyIndex index = index_led_by(bodies, first);
          if (index == none) continue;
          Load& load = bodies.loads.edit(index);
          entries_[first].force_before = load.force;
          entries_[first].torque_before = load.torque;
          graph_.for_each(entries_[first].slot, [&](BodyGraph::Edge edge, Slot) {
            const LastingForce& lasting = entries_[edge].force;
            load.force += lasting.tangential ? along_ground(bodies, contacts, index, lasting.force) : lasting.force;
            load.torque += lasting.torque;
          });
          bodies.traits.edit(index).set(Traits::Loaded, true);
        }
      });
}

void LastingForces::take_back(Bodies& bodies) const {
  for (BodyGraph::Edge edge = 0; edge < graph_.edge_limit(); ++edge) {
    const BodyIndex index = index_led_by(bodies, edge);
    if (index == none) continue;
    bodies.loads.edit(index).force = entries_[edge].force_before;
    bodies.loads.edit(index).torque = entries_[edge].torque_before;
  }
}

}  // namespace scree
