#include "dynamics/solver/tile_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "dynamics/contacts/contact_lanes.hpp"
#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/body_passes.hpp"
#include "dynamics/solver/joints/joint_plan.hpp"
#include "dynamics/solver/tile_batches.hpp"
#include "dynamics/solver/wedges.hpp"
#include "parallel/union_find.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::uint32_t contacts_per_proxy = 8;
constexpr unsigned elsewhere = Contact::OnBoundary | Contact::Refined | Contact::LeftToCast;

class TilePlanner {
 public:
  TilePlanner(const PlanInputs& inputs, std::uint32_t tile, PlanScratch& scratch, SolverState& state)
      : in_(inputs),
        context_(inputs.context),
        tile_(tile),
        first_(context_.tiles.begin(tile)),
        size_(context_.tiles.end(tile) - first_),
        list_(context_.lists[tile]),
        scratch_(scratch),
        state_(state),
        plan_(state.plans[tile]) {}

  Group plan() {
    plan_ = {};
    std::fill_n(&state_.bodies.sags[first_], size_, -1.0F);
    const bool one_pile = reset_members();
    const bool has_joints = link_joints(one_pile);
    if (!context_.joint_list.empty()) flag_jointed_contacts();
    link_inner_contacts();
    for (const std::uint32_t place : scratch_.others) link_other_contact(place);
    join_members(one_pile);
    mark_open_islands(one_pile);
    Group closed;
    list_bodies(closed);
    batch_contacts(context_, tile_, scratch_, state_.arena, closed, plan_.open);
    list_wedges(closed, context_, state_.arena);
    if (has_joints) plan_joints(context_, tile_, scratch_, state_.arena, closed, plan_.open);
    return closed;
  }

 private:
  using Member = PlanScratch::Member;

  [[nodiscard]] bool is_boundary_body(BodyIndex index) const {
    return context_.step.boundary != nullptr && context_.step.boundary->has_role(index, RankBoundary::Role::Boundary);
  }

  /// Returns whether the tile looks like a piece of one large pile, in which looking for small islands would not pay.
  bool reset_members() {
    scratch_.members.resize(size_);
    std::uint32_t on_border = list_.crossing;
    Member* const members = scratch_.members.data();
    unsigned high_degrees = 0;
    for (std::uint32_t i = 0; const Degree& degree : context_.degrees.subspan(first_, size_)) {
      const unsigned is_high = in_.has_split_bodies && degree.has_high_degree() ? 1 : 0;
      const bool open = (degree.outside | is_high) != 0;
      members[i] = {.parent = i, .touched = open, .open = open};
      on_border += degree.outside;
      high_degrees |= is_high;
      ++i;
    }
    plan_.open.has_pieces = high_degrees != 0;
    for (std::uint32_t i = 0; context_.step.boundary != nullptr && i < size_; ++i) {
      if (is_boundary_body(first_ + i)) scratch_.members[i].touched = scratch_.members[i].open = true;
    }
    scratch_.crossings.clear();
    scratch_.proxies.clear();
    return list_.touching > size_ && on_border > list_.touching / 6;
  }

  /// The member that takes a split body's next contact.
  std::uint32_t proxy_for(BodyIndex split_body, BodyIndex partner) {
    Recent& recent = recent_[split_body % recent_.size()];
    if (recent.split_body != split_body || recent.uses == contacts_per_proxy) {
      const auto member = static_cast<std::uint32_t>(scratch_.members.size());
      scratch_.members.push_back({.parent = member, .touched = true, .open = true});
      scratch_.proxies.push_back({.split_body = split_body, .body = in_.next_proxy++});
      recent = {split_body, member, 0};
      plan_.open.has_pieces = true;
    }
    scratch_.proxies[recent.member - size_].contacts = static_cast<float>(++recent.uses);
    const Tracked<Velocity>& velocities = context_.bodies.velocities;
    scratch_.proxies[recent.member - size_].share +=
        1 / std::max(velocities[split_body].inverse_mass, velocities[partner].inverse_mass);
    return recent.member;
  }

  /// The member for one side of a contact, or `none` if the body is in another tile.
  std::uint32_t member_for(BodyIndex index, BodyIndex partner, bool may_be_split) {
    // Only small partners get a proxy. Few large ones can touch the body, and it may be standing on them.
    const Tracked<Pose>& poses = context_.bodies.poses;
    if (may_be_split && context_.degrees[index].has_high_degree() &&
        poses[partner].bounding_radius < poses[index].bounding_radius / 2)
      return proxy_for(index, partner);
    return index - first_ < size_ ? index - first_ : none;
  }

  /// Whether the body has no other dynamic contact or joint, so that continuous collision can take its impacts in their
  /// true order. A body with others behind it needs the solver to stop them all, and so does one that is
  /// about to be wedged.
  [[nodiscard]] bool flies_alone(BodyIndex index) const {
    // A contact with a fixed body may be listed by that body's tile, and then counts as outside.
    const Degree& degree = context_.degrees[index];
    return degree.inside + degree.outside == 0 && !degree.flies_into_wedge &&
           !scratch_.members[index - first_].jointed && !is_boundary_body(index);
  }

  static void unite(Member* members, std::uint32_t a, std::uint32_t b) {
    unite_flat(
        [members](std::uint32_t i) -> auto& { return members[i].parent; }, a, b);
  }

  /// Returns whether the tile has joints. A split body's joints act on its own solver body, never on a proxy.
  bool link_joints(bool one_pile) {
    const JointList& joints = context_.joint_list;
    const JointList::Range jointed_bodies = joints.jointed_bodies_in(tile_);
    for (std::uint32_t jointed_body = jointed_bodies.first; jointed_body < jointed_bodies.end; ++jointed_body) {
      Member& member = scratch_.members[joints.sources[jointed_body].host - first_];
      member.touched = member.jointed = true;
      member.open = member.open || joints.sources[jointed_body].on_border;
    }
    const JointList::Range links = joints.links_in(tile_);
    for (std::uint32_t link = links.first; link < links.end; ++link) {
      const auto [a, b] = joints.links[link].hosts;
      if (std::max(a, b) - first_ >= size_) {
        if (joints.links[link].articulated) continue;
        scratch_.crossings.push_back({.a = a, .b = b, .kind = joints.links[link].kind, .joint = link});
      } else if (!one_pile) {
        unite(scratch_.members.data(), a - first_, b - first_);
      }
    }
    return jointed_bodies.first != jointed_bodies.end;
  }

  void note_for_articulations(const Contact& contact, BodyIndex a, BodyIndex b) const {
    const auto is_kinematic = [&](BodyIndex index) { return context_.bodies.traits[index].has(Traits::Kinematic); };
    context_.joint_list.articulations.note_contact(
        a, b, contact.has(Contact::Conveyed) || is_kinematic(contact.a) || is_kinematic(contact.b));
  }

  [[nodiscard]] bool is_solved_elsewhere(const Contact& contact) const {
    return contact.has(elsewhere) || (contact.has(Contact::Distant) && flies_alone(contact.dynamic_sides()[0]));
  }

  void flag_jointed_contacts() const {
    const bool has_articulations = !context_.joint_list.articulations.all.empty();
    // A contact is tuned to its own bodies, and cannot stop a far heavier load that comes at it through a joint. In an
    // island that has had to be refined this far, even an impact with no bounce is therefore taken with the joints.
    const bool is_hard = has_articulations && 8 * context_.step.substep < context_.step.longest_substep;
    const auto is_jointed = [&](BodyIndex index) { return context_.joints.holds(context_.bodies.poses[index].slot); };
    for (Contact& contact : list_.contacts) {
      if (!contact.touches() || is_solved_elsewhere(contact)) continue;
      const auto [a, b] = contact.dynamic_sides();
      if ((is_hard || contact.has(Contact::Bouncy)) && (is_jointed(a) || is_jointed(b)))
        contact.flags |= Contact::Bouncy | Contact::JointedBounce;
      if (has_articulations) note_for_articulations(contact, a, b);
    }
  }

  /// Lists the plain contacts between the tile's own bodies, and sets the other touching ones aside.
  SCREE_CALLED_KERNEL void link_inner_contacts() {
    scratch_.inner.resize(list_.contacts.size() + lane_count);
    scratch_.others.resize(list_.contacts.size() + lane_count);
    PlanScratch::Inner* inner = scratch_.inner.data();
    std::uint32_t* other = scratch_.others.data();
    const Integers first = first_;
    const Integers size = size_;
    for_each_eight(list_.contacts, [&](const ContactLanes& contacts) {
      const Integers a = contacts.dynamic_a() - first;
      const Integers b = contacts.dynamic_b() - first;
      const std::uint32_t touching = bits(contacts.touches());
      std::uint32_t plain = touching & bits((a < size) & (b < size) & contacts.lacks(Contact::Distant | elsewhere));
      if (plan_.open.has_pieces) [[unlikely]]
        plain &= ~with_high_degree(a, plain) & ~with_high_degree(b, plain);
      const Integers kind = select(contacts.lacks(Contact::Fixed), contacts.kind, contacts.kind + fixed_kinds_after);
      const auto field = [&](const Integers& values) { return packed(values, plain).as_bits(); };
      scatter([&](std::size_t lane) { return inner + lane; },
              {field(contacts.place), field(a), field(b), field(contacts.flags | kind << 16)});
      inner += std::popcount(plain);
      other = append_lanes(contacts.place, touching & ~plain, other);
    });
    scratch_.inner.resize(static_cast<std::size_t>(inner - scratch_.inner.data()));
    scratch_.others.resize(static_cast<std::size_t>(other - scratch_.others.data()));
  }

  [[nodiscard]] std::uint32_t with_high_degree(const Integers& members, std::uint32_t among) const {
    const PerLane<std::uint32_t> each = members.values();
    std::uint32_t found = 0;
    for_each_lane(among, [&](std::size_t lane) {
      found |= (context_.degrees[first_ + each[lane]].has_high_degree() ? 1U : 0U) << lane;
    });
    return found;
  }

  void link_other_contact(std::uint32_t place) {
    Contact& contact = list_.contacts[place];
    if (is_solved_elsewhere(contact)) return;
    const auto [index_a, index_b] = contact.dynamic_sides();
    const std::uint32_t a = member_for(index_a, index_b, in_.has_split_bodies && index_a != index_b);
    const std::uint32_t b = member_for(index_b, index_a, in_.has_split_bodies && index_a != index_b);
    if (std::max(a, b) != none) {
      scratch_.inner.push_back({place, a, b, contact.flags, static_cast<std::uint16_t>(batch_kind_of(contact))});
      return;
    }
    Link link{index_a, index_b, &contact, batch_kind_of(contact)};
    if (const std::uint32_t inside = std::min(a, b); inside != none) {
      scratch_.members[inside].touched = scratch_.members[inside].open = true;
      if (inside >= size_) (a == inside ? link.a : link.b) = scratch_.proxies[inside - size_].body;
    }
    scratch_.crossings.push_back(link);
    plan_.crossing_flags |= contact.flags;
  }

  SCREE_CALLED_KERNEL void join_members(bool one_pile) {
    Member* const members = scratch_.members.data();
    for (const PlanScratch::Inner& inner : scratch_.inner) {
      const std::uint32_t a = inner.a;
      const std::uint32_t b = inner.b;
      members[a].touched = members[b].touched = true;
      if (!one_pile) unite(members, a, b);
    }
    scratch_.touched.resize(scratch_.members.size());
    std::uint32_t* touched = scratch_.touched.data();
    std::uint8_t* const in_contact = &state_.bodies.in_contact[first_];
    for (std::uint32_t i = 0, size = size_; i < size; ++i) {
      const std::uint8_t is_touched = members[i].touched ? 1 : 0;
      in_contact[i] = is_touched;
      *touched = i;
      touched += is_touched;
    }
    scratch_.touched.resize(static_cast<std::size_t>(touched - scratch_.touched.data()));
  }

  /// An island is open if any member is. A parent always comes before its children, which one pass each way uses.
  void mark_open_islands(bool one_pile) {
    Member* const members = scratch_.members.data();
    const std::span<const std::uint32_t> touched = scratch_.touched;
    if (!one_pile) {
      for (std::size_t proxy = size_; proxy < scratch_.members.size(); ++proxy)
        members[members[proxy].parent].open = true;
      for (std::size_t i = touched.size(); i-- > 0;)
        members[members[touched[i]].parent].open |= members[touched[i]].open;
    }
    for (const std::uint32_t i : touched) members[i].open = one_pile || members[members[i].parent].open;
  }

  /// Lists the solver bodies of the closed or the open islands in `scratch_`, and loads those that are not proxies.
  BodySet collect(bool open, Group& group) {
    Buffer<std::uint32_t>& bodies = scratch_.bodies;
    bodies.resize(scratch_.touched.size());
    std::uint32_t* next = bodies.data();
    unsigned flags = 0;
    unsigned locks = 0;
    const BodyIndex first = first_;
    for (const std::uint32_t i : scratch_.touched) {
      *next = first + i;
      next += scratch_.members[i].open == open ? 1 : 0;
    }
    bodies.resize(static_cast<std::size_t>(next - bodies.data()));
    for (const BodyIndex index : bodies) {
      flags |= context_.bodies.traits[index].flags;
      locks |= context_.bodies.traits[index].locks;
    }
    const Traits joint{.flags = flags, .locks = static_cast<std::uint8_t>(locks)};
    const bool plain = !(open && plan_.open.has_pieces) && !joint.has(Traits::Loaded) && !joint.any_linear_lock();
    load_bodies(context_.bodies, bodies, plain, context_.step, state_.bodies);

    scratch_.dampers.clear();
    const auto add_damper = [&](BodyIndex index, std::uint32_t body) {
      if (!context_.bodies.traits[index].has(Traits::Damped)) return;
      scratch_.dampers.push_back(damper_of(context_.bodies.loads[index], body, context_.step.substep));
    };
    for (const BodyIndex index : bodies) {
      if (joint.has(Traits::Damped)) add_damper(index, index);
      const Degree& degree = context_.degrees[index];
      group.has_wedges |= degree.is_wedged;
      if (degree.carried > 1 && !degree.has_high_degree())
        state_.bodies.frames[index].crowding = static_cast<float>(degree.carried);
    }
    for (const Proxy& proxy : open ? std::span<const Proxy>(scratch_.proxies) : std::span<const Proxy>()) {
      bodies.push_back(proxy.body);
      add_damper(proxy.split_body, proxy.body);
    }
    return {bodies, scratch_.dampers, plain};
  }

  /// Also keeps what the later stages need of the open islands.
  void list_bodies(Group& closed) {
    const BodySet open = collect(true, plan_.open);
    const auto [bodies, dampers, crossings, proxies] =
        state_.arena.allocate_together<std::uint32_t, Damper, Link, Proxy>(
            {open.bodies.size(), open.dampers.size(), scratch_.crossings.size(), scratch_.proxies.size()});
    std::ranges::copy(open.bodies, bodies.begin());
    std::ranges::copy(open.dampers, dampers.begin());
    std::ranges::copy(scratch_.crossings, crossings.begin());
    std::ranges::copy(scratch_.proxies, proxies.begin());
    plan_.open.set = {bodies, dampers, open.plain};
    plan_.crossings = crossings;
    plan_.proxies = proxies;
    for (const std::uint32_t body : open.bodies) state_.border.bodies[body] = {.tile = tile_};
    closed.set = collect(false, closed);
  }

  struct Recent {
    BodyIndex split_body = none;
    std::uint32_t member = 0;
    std::uint32_t uses = 0;
  };

  const PlanInputs& in_;
  const SolverContext& context_;
  std::uint32_t tile_;
  BodyIndex first_;
  std::uint32_t size_;
  const ContactList& list_;
  PlanScratch& scratch_;
  SolverState& state_;
  TilePlan& plan_;
  std::array<Recent, 16> recent_{};  ///< the proxies that still have room, by a hash of the split body
};

}  // namespace

Group plan_tile(const PlanInputs& inputs, std::uint32_t tile, PlanScratch& scratch, SolverState& state) {
  return TilePlanner(inputs, tile, scratch, state).plan();
}

}  // namespace scree::SCREE_ISA
