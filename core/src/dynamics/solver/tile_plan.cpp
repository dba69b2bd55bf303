#include "dynamics/solver/tile_plan.hpp"

#include <algorithm>
#include <array>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/batch_filler.hpp"
#include "dynamics/solver/body_passes.hpp"
#include "dynamics/solver/joints/joint_plan.hpp"
#include "simd/lanes.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t run_count = 2 * batch_kind_count;  // The closed group's, then the open one's.
constexpr std::size_t bin_count = run_count * colour_count;
constexpr std::uint32_t contacts_per_proxy = 8;

template <class T>
std::span<T> copy_to(Arena& arena, std::span<const T> values) {
  const std::span<T> copy = arena.allocate<T>(values.size());
  std::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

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
    const bool one_pile = reset_members();
    const bool has_joints = link_joints(one_pile);
    link_contacts(one_pile);
    mark_open_islands(one_pile);
    Group closed;
    list_bodies(closed);
    colour_contacts();
    allocate_batches(closed);
    link_batches();
    if (has_joints) plan_joints(context_, tile_, scratch_, state_.arena, closed, plan_.open);
    plan_.crossings = copy_to<Link>(state_.arena, scratch_.crossings);
    plan_.proxies = copy_to<Proxy>(state_.arena, scratch_.proxies);
    return closed;
  }

 private:
  using Member = PlanScratch::Member;

  /// Members are the tile's bodies in order and then its proxies.
  [[nodiscard]] std::uint32_t solver_body(std::uint32_t member) const {
    return member < size_ ? first_ + member : scratch_.proxies[member - size_].body;
  }

  [[nodiscard]] bool is_boundary_body(BodyIndex index) const {
    return context_.step.boundary != nullptr && context_.step.boundary->has_role(index, RankBoundary::Role::Boundary);
  }

  /// Returns whether the tile looks like a piece of one large pile, in which looking for small islands would not pay.
  bool reset_members() {
    scratch_.members.resize(size_);
    std::uint32_t on_border = list_.crossing;
    for (std::uint32_t i = 0; i < size_; ++i) {
      const Degree& degree = in_.degrees[first_ + i];
      const bool open = degree.outside != 0 || degree.has_high_degree();
      scratch_.members[i] = {.parent = i, .touched = open, .open = open};
      on_border += degree.outside;
    }
    for (std::uint32_t i = 0; context_.step.boundary != nullptr && i < size_; ++i) {
      if (is_boundary_body(first_ + i)) scratch_.members[i].touched = scratch_.members[i].open = true;
    }
    scratch_.inner.clear();
    scratch_.crossings.clear();
    scratch_.proxies.clear();
    return list_.touching > size_ && on_border > list_.touching / 6;
  }

  std::uint32_t root_of(std::uint32_t member) {
    Member* members = scratch_.members.data();
    while (members[member].parent != member) member = members[member].parent = members[members[member].parent].parent;
    return member;
  }

  /// The member that takes a split body's next contact.
  std::uint32_t proxy_for(BodyIndex split_body, BodyIndex partner) {
    Recent& recent = recent_[split_body % recent_.size()];
    if (recent.split_body != split_body || recent.uses == contacts_per_proxy) {
      const auto member = static_cast<std::uint32_t>(scratch_.members.size());
      scratch_.members.push_back({.parent = member, .touched = true, .open = true});
      scratch_.proxies.push_back({.split_body = split_body, .body = in_.next_proxy++});
      recent = {split_body, member, 0};
    }
    scratch_.proxies[recent.member - size_].contacts = static_cast<float>(++recent.uses);
    const Buffer<Velocity>& velocities = context_.bodies.velocities;
    scratch_.proxies[recent.member - size_].share +=
        1 / std::max(velocities[split_body].inverse_mass, velocities[partner].inverse_mass);
    return recent.member;
  }

  /// The member for one side of a contact, or `none` if the body is in another tile.
  std::uint32_t member_for(BodyIndex index, BodyIndex partner, bool may_be_split) {
    // Only small partners get a proxy. Few large ones can touch the body, and it may be standing on them.
    const Buffer<Pose>& poses = context_.bodies.poses;
    if (may_be_split && in_.degrees[index].has_high_degree() &&
        poses[partner].bounding_radius < poses[index].bounding_radius / 2)
      return proxy_for(index, partner);
    return index - first_ < size_ ? index - first_ : none;
  }

  /// Whether the body has no other dynamic contact or joint, so that continuous collision can take its impacts in their
  /// true order. A body with others behind it needs the solver to stop them all.
  [[nodiscard]] bool flies_alone(BodyIndex index) const {
    // A contact with a fixed body may be listed by that body's tile, and then counts as outside.
    return in_.degrees[index].inside + in_.degrees[index].outside == 0 && !scratch_.members[index - first_].jointed &&
           !is_boundary_body(index);
  }

  void unite(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t root_a = root_of(a);
    const std::uint32_t root_b = root_of(b);
    scratch_.members[std::max(root_a, root_b)].parent = std::min(root_a, root_b);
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
        unite(a - first_, b - first_);
      }
    }
    return jointed_bodies.first != jointed_bodies.end;
  }

  void note_for_articulations(const Contact& contact, BodyIndex a, BodyIndex b) const {
    const auto is_kinematic = [&](BodyIndex index) { return context_.bodies.traits[index].has(Traits::Kinematic); };
    context_.joint_list.articulations.note_contact(
        a, b, contact.has(Contact::Conveyed) || is_kinematic(contact.a) || is_kinematic(contact.b));
  }

  void link_contacts(bool one_pile) {
    const bool has_articulations = !context_.joint_list.articulations.all.empty();
    const bool has_joints = !context_.joint_list.empty();
    // A contact is tuned to its own bodies, and cannot stop a far heavier load that comes at it through a joint. In an
    // island that has had to be refined this far, even an impact with no bounce is therefore taken with the joints.
    const bool is_hard = has_articulations && 8 * context_.step.substep < context_.step.longest_substep;
    const auto is_jointed = [&](BodyIndex index) { return context_.joints.holds(context_.bodies.poses[index].slot); };
    scratch_.inner.reserve(list_.touching);
    for (Contact& contact : list_.contacts) {
      prefetch(&contact + 16);
      if (!contact.touches()) continue;
      if (contact.manifold != none) prefetch(&list_.manifolds[contact.manifold], sizeof(WideManifold));
      const BodyIndex index_a = contact.has(Contact::FixedA) ? contact.b : contact.a;
      const BodyIndex index_b = contact.has(Contact::FixedB) ? contact.a : contact.b;
      constexpr unsigned elsewhere = Contact::OnBoundary | Contact::Refined | Contact::LeftToCast;
      if (contact.has(Contact::Distant | elsewhere) && (contact.has(elsewhere) || flies_alone(index_a))) continue;
      if (has_joints && (is_hard || contact.has(Contact::Bouncy)) && (is_jointed(index_a) || is_jointed(index_b)))
        contact.flags |= Contact::Bouncy | Contact::JointedBounce;
      if (has_articulations) note_for_articulations(contact, index_a, index_b);
      const std::uint32_t a = member_for(index_a, index_b, in_.has_split_bodies && index_a != index_b);
      const std::uint32_t b = member_for(index_b, index_a, in_.has_split_bodies && index_a != index_b);
      Member* members = scratch_.members.data();
      if (a != none && b != none) {
        scratch_.inner.push_back({.contact = &contact, .a = a, .b = b});
        members[a].touched = members[b].touched = true;
        if (!one_pile) unite(a, b);
      } else {
        scratch_.crossings.push_back({a == none ? index_a : solver_body(a), b == none ? index_b : solver_body(b),
                                      &contact, batch_kind_of(contact)});
        plan_.crossing_flags |= contact.flags;
        const std::uint32_t inside = std::min(a, b);
        if (inside != none) members[inside].touched = members[inside].open = true;
      }
    }
  }

  /// An island is open if any member is. A parent always comes before its children, which one pass each way uses.
  void mark_open_islands(bool one_pile) {
    const std::span<Member> members = scratch_.members;
    if (!one_pile) {
      for (std::size_t i = members.size(); i-- > 0;) members[members[i].parent].open |= members[i].open;
    }
    for (Member& member : members) member.open = one_pile || members[member.parent].open;
  }

  /// Lists the solver bodies of the closed or the open islands in `scratch_`, and loads those that are not proxies.
  BodySet collect(bool open) {
    Buffer<std::uint32_t>& bodies = scratch_.bodies;
    bodies.resize(size_ + 1);
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < size_; ++i) {
      bodies[count] = first_ + i;
      count += static_cast<std::size_t>(scratch_.members[i].touched) & (scratch_.members[i].open == open ? 1U : 0U);
    }
    bodies.resize(count);
    const bool plain = !(open && in_.has_split_bodies) && std::ranges::none_of(bodies, [&](BodyIndex index) {
      return context_.bodies.traits[index].has(Traits::Loaded) || context_.bodies.traits[index].any_linear_lock();
    });
    load_bodies(context_.bodies, bodies, plain, context_.step, state_.bodies);

    scratch_.dampers.clear();
    const auto add_damper = [&](BodyIndex index, std::uint32_t body) {
      if (!context_.bodies.traits[index].has(Traits::Damped)) return;
      scratch_.dampers.push_back(damper_of(context_.bodies.loads[index], body, context_.step.substep));
    };
    for (const BodyIndex index : bodies) {
      add_damper(index, index);
      const Degree& degree = in_.degrees[index];
      if (degree.carried > 1 && !degree.has_high_degree())
        state_.bodies.frames[index].crowding = static_cast<float>(degree.carried);
    }
    for (const Proxy& proxy : open ? std::span<const Proxy>(scratch_.proxies) : std::span<const Proxy>()) {
      bodies.push_back(proxy.body);
      add_damper(proxy.split_body, proxy.body);
    }
    return {bodies, scratch_.dampers, plain};
  }

  void list_bodies(Group& closed) {
    for (std::uint32_t i = 0; i < size_; ++i)
      state_.bodies.in_contact[first_ + i] = scratch_.members[i].touched ? 1 : 0;
    const BodySet open = collect(true);
    plan_.open.set = {copy_to(state_.arena, open.bodies), copy_to(state_.arena, open.dampers), open.plain};
    for (const std::uint32_t body : open.bodies) state_.border.colours[body] = 0;
    closed.set = collect(false);
  }

  /// Puts each contact in a bin for its group, kind and colour. Kinds are coloured separately: one thread works through
  /// them in turn, so only the lanes of a batch need to be independent.
  void colour_contacts() {
    const std::size_t members = scratch_.members.size();
    scratch_.colours.assign(members * batch_kind_count, 0);
    for (PlanScratch::Inner& inner : scratch_.inner) {
      const auto kind = static_cast<std::size_t>(batch_kind_of(*inner.contact));
      ColourSet* colours = scratch_.colours.data() + kind * members;
      const std::size_t run = kind + (scratch_.members[inner.b].open ? batch_kind_count : 0);
      inner.bin = static_cast<std::uint32_t>(run * colour_count) + take_colour(colours[inner.a], colours[inner.b]);
      runs_[run].flags |= inner.contact->flags;
      ++bin_sizes_[inner.bin];
    }
  }

  /// Calls visit(bin, the batches that it needs) for a run's bins. Greedy colouring leaves none empty before the last.
  template <class Visit>
  void for_each_bin(std::size_t run, const Visit& visit) const {
    for (std::uint32_t colour = 0; colour < colour_count && bin_sizes_[run * colour_count + colour] != 0; ++colour) {
      visit(run * colour_count + colour, batches_for(bin_sizes_[run * colour_count + colour], colour));
    }
  }

  void allocate_batches(Group& closed) {
    std::array<std::size_t, 2> bytes{};
    for (std::size_t run = 0; run < run_count; ++run) {
      runs_[run].kind = static_cast<BatchKind>(run % batch_kind_count);
      for_each_bin(run, [&](std::size_t, std::uint32_t batches) { runs_[run].count += batches; });
      bytes[run / batch_kind_count] += bytes_for(runs_[run]);
    }
    scratch_.batches.clear();
    std::array<std::byte*, 2> memory{scratch_.batches.extend(bytes[0]).data(),
                                     state_.arena.allocate<std::byte>(bytes[1]).data()};
    for (std::size_t run = 0; run < run_count; ++run) {
      const bool open = run >= batch_kind_count;
      runs_[run].batches = memory[run / batch_kind_count];
      memory[run / batch_kind_count] += bytes_for(runs_[run]);
      (open ? plan_.open : closed).runs[run % batch_kind_count] = runs_[run];
    }
  }

  void link_batches() {
    std::array<BatchFiller, bin_count> fillers;
    for (std::size_t run = 0; run < run_count; ++run) {
      std::uint32_t first_batch = 0;
      for_each_bin(run, [&](std::size_t bin, std::uint32_t batches) {
        fillers[bin] = BatchFiller(runs_[run], first_batch, bin % colour_count);
        first_batch += batches;
      });
    }
    for (const PlanScratch::Inner& inner : scratch_.inner) {
      fillers[inner.bin].add({solver_body(inner.a), solver_body(inner.b), inner.contact});
    }
    for (std::size_t run = 0; run < run_count; ++run) {
      for_each_bin(run, [&](std::size_t bin, std::uint32_t) { fillers[bin].finish(); });
    }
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
  std::array<BatchRun, run_count> runs_{};
  std::array<std::uint32_t, bin_count> bin_sizes_{};
  std::array<Recent, 16> recent_{};  ///< the proxies that still have room, by a hash of the split body
};

}  // namespace

Group plan_tile(const PlanInputs& inputs, std::uint32_t tile, PlanScratch& scratch, SolverState& state) {
  return TilePlanner(inputs, tile, scratch, state).plan();
}

}  // namespace scree::SCREE_ISA
