#include "collision/narrowphase/simple_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "collision/narrowphase/contact_flags.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "simd/lanes.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::uint32_t most_earlier = 2 * lane_count;
constexpr unsigned not_simple = Traits::Compound | Traits::Mesh | Traits::Wide;
constexpr Contact no_earlier_contact;

/// A normal float that no other slot has, since lanes compare only floats.
float key_of(Slot slot) { return std::bit_cast<float>(slot + (1U << 23U)); }

/// As `condition ? yes : no`, which compilers would make a branch.
template <class T>
T either_of(bool condition, T yes, T no) {
  if constexpr (std::is_unsigned_v<T>) {
    return no ^ ((yes ^ no) & (T{0} - static_cast<T>(condition)));
  } else {
    return std::array{no, yes}[static_cast<std::size_t>(condition)];
  }
}

/// A body's contacts of the last step.
class EarlierPartners {
 public:
  EarlierPartners(const Contact* contacts, const float* keys, std::uint32_t count)
      : first_(Lanes::load(keys)),
        second_(Lanes::load(keys + lane_count)),
        contacts_(contacts),
        valid_(first_lanes(count)) {}

  [[nodiscard]] const Contact& find(Slot partner) const {
    const Lanes key = key_of(partner);
    const std::uint32_t found = (bits(equal(first_, key)) | bits(equal(second_, key)) << lane_count) & valid_;
    return *either_of(found != 0, contacts_ + std::countr_zero(found) % 32, &no_earlier_contact);
  }

 private:
  Lanes first_;
  Lanes second_;
  const Contact* contacts_;
  std::uint32_t valid_;
};

/// The kind and the forces are those of `earlier`.
void write_contact(Contact& contact, const BodyPair& sides, Slot partner, const Contact& earlier, unsigned flags) {
  contact = earlier;
  contact.a = sides.a;
  contact.b = sides.b;
  contact.partner = partner;
  contact.manifold = none;
  contact.mesh_material = 0;
  contact.flags = static_cast<std::uint16_t>(flags);
}

}  // namespace

void SimplePairs::copy_partners(std::uint32_t list) {
  copied_ = list;
  list_ = in_.contacts.lists()[list];
  scratch_.partners.resize(list_.contacts.size() + most_earlier);
  float* key = scratch_.partners.data();
  for (const Contact& contact : list_.contacts) {
    prefetch(&contact + 32);
    *key++ = key_of(contact.partner);
  }
  std::fill_n(key, most_earlier, 0.0F);
}

SCREE_CALLED_KERNEL std::size_t SimplePairs::add(std::span<const BodyPair> pairs, BodyIndex last_owner) {
  static constexpr std::array<float, most_earlier> no_keys{};
  const Traits* const traits = in_.bodies.traits.data();
  const Pose* const poses = in_.bodies.poses.data();
  const ShapeRecord* const shapes = in_.shapes.records().data();
  Buffer<Candidate>* const buckets = scratch_.buckets.data();
  auto place = static_cast<std::uint32_t>(scratch_.pending.size());
  scratch_.pending.reserve(place + pairs.size());
  Contact* contact = scratch_.pending.end();

  const BodyPair* pair = pairs.data();
  const BodyPair* const end = pair + pairs.size();
  while (pair != end && pair->a <= last_owner) {
    const BodyIndex owner = pair->a;
    const Traits own = traits[owner];
    const ContactRange range = in_.bodies.contacts[owner];
    if (own.has(not_simple | Traits::Fixed) || range.count > most_earlier) break;
    const bool has_earlier = range.count != 0;
    if (range.list >= in_.contacts.lists().size() && has_earlier) break;  // They are in no tile's list.
    if (range.list != copied_ && has_earlier) copy_partners(range.list);
    const std::uint32_t first = has_earlier ? range.first : 0;
    const EarlierPartners earlier_partners(list_.contacts.data() + first,
                                           copied_ != none ? &scratch_.partners[first] : no_keys.data(), range.count);
    const Manifold* const manifolds = list_.manifolds.data();
    const Pose& own_pose = poses[owner];
    const Part* const own_part = shapes[own_pose.shape].parts;
    const std::uint64_t own_rank = rank_of(*own_part);
    const Slot own_slot = own_pose.slot;
    const unsigned own_flags = flags_from(own);

    for (; pair != end && pair->a == owner && !traits[pair->b].has(not_simple); ++pair, ++contact, ++place) {
      const BodyIndex partner = pair->b;
      const Traits other = traits[partner];
      const Pose& pose = poses[partner];
      const Slot slot = pose.slot;
      const Contact& earlier = earlier_partners.find(slot);
      unsigned flags = own_flags | flags_from(other);
      if ((own.flags & other.flags & Traits::Ball) != 0) {
        write_contact(*contact, {owner, partner}, slot, earlier, flags);
        contact->kind = ContactKind::Balls;
        continue;
      }

      const Part* const part = shapes[pose.shape].parts;
      const bool in_order = leads(own_rank, rank_of(*part), own_slot < slot);
      const unsigned sided = other.has(Traits::Fixed) ? unsigned{Contact::FixedB}
                                                      : carrying_flags(own_pose.bounding_radius, pose.bounding_radius);
      if (sided != 0) flags |= in_order ? sided : with_sides_exchanged(sided);
      const BodyIndex a = either_of(in_order, owner, partner);
      const bool has_manifold = earlier.manifold != none;
      const Contact& forces = *either_of(earlier.kind > ContactKind::Balls && earlier.kind < ContactKind::Apart,
                                         &earlier, &no_earlier_contact);
      const Manifold* const manifold = manifolds + either_of(has_manifold, earlier.manifold, 0U);
      prefetch(manifold, sizeof(WideManifold));
      write_contact(*contact, {a, a ^ owner ^ partner}, slot, forces, flags);

      const std::array parts{part, own_part};
      const Candidate candidate{.a = parts[in_order ? 1 : 0],
                                .b = parts[in_order ? 0 : 1],
                                .manifold = either_of<const Manifold*>(has_manifold, manifold, nullptr),
                                .contact = place};
      buckets[bucket_of(candidate.a->kind, candidate.b->kind)].push_back(candidate);
    }
    if (pair != end && pair->a == owner) break;
  }
  scratch_.pending.resize(place);
  return static_cast<std::size_t>(pair - pairs.data());
}

}  // namespace scree::SCREE_ISA
