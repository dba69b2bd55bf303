#include "ranks/halo_exchange.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "ranks/islands.hpp"
#include "ranks/scan.hpp"

namespace scree::distributed {
namespace {

/// In `stand_in_of_`, for a body that needs one.
constexpr std::uint32_t wanted = none - 1;

Twist difference(const Twist& after, const Twist& before) {
  return {.linear = after.linear - before.linear, .angular = after.angular - before.angular};
}

/// The array in which a pass leaves its result for a stand-in.
Buffer<Twist> SolverBodies::*result_of(HaloPass pass) {
  if (pass == HaloPass::Bounce) return &SolverBodies::velocity;
  return pass == HaloPass::Separate ? &SolverBodies::displacement : &SolverBodies::free_velocity;
}

}  // namespace

void HaloExchange::set_halo(const Halo& halo) {
  halo_ = halo;
  for (std::vector<Neighbour>* neighbours : {&halo_.receivers, &halo_.owners}) {
    for (Neighbour& neighbour : *neighbours)
      std::erase_if(neighbour.bodies, [&](BodyId body) { return !bodies_.is_awake(bodies_.slots[body.index].index); });
    std::erase_if(*neighbours, [](const Neighbour& neighbour) { return neighbour.bodies.empty(); });
  }
}

// A ghost has its owner's verdict, so the two ranks keep the same bodies.
RankBoundary& HaloExchange::for_parts() {
  if (!for_parts_) for_parts_ = std::make_unique<HaloExchange>(bodies_, group_, team_);
  for_parts_->set_halo(halo_);
  return *for_parts_;
}

/// Calls write(ghost's index, value) with what read(index) gave on the ghost's owner.
template <class Read, class Write>
void HaloExchange::send_to_ghosts(const Read& read, const Write& write) {
  using Value = decltype(read(BodyIndex{}));
  for (const Neighbour& receiver : halo_.receivers) {
    std::vector<Value> values;
    values.reserve(receiver.bodies.size());
    for (const BodyId body : receiver.bodies) values.push_back(read(bodies_.slots[body.index].index));
    group_.send(receiver.rank, Tag::States, values);
  }
  for (const Neighbour& owner : halo_.owners) {
    const std::vector<Value> values = group_.receive<Value>(owner.rank, Tag::States);
    for (std::size_t i = 0; i < values.size(); ++i) write(bodies_.slots[owner.bodies[i].index].index, values[i]);
  }
}

void HaloExchange::copy_to_ghosts(std::span<std::byte> values) {
  send_to_ghosts([&](BodyIndex index) { return values[index]; },
                 [&](BodyIndex index, std::byte value) { values[index] = value; });
}

void HaloExchange::update_ghosts(Bodies& bodies) {
  const auto read = [&](BodyIndex index) {
    return BodyState{bodies.poses[index].origin, bodies.poses[index].orientation, bodies.velocities[index].linear,
                     bodies.velocities[index].angular};
  };
  send_to_ghosts(read, [&](BodyIndex index, const BodyState& state) {
    bodies.poses.edit(index).origin = state.position;
    bodies.poses.edit(index).orientation = state.orientation;
    bodies.velocities.edit(index).linear = state.velocity;
    bodies.velocities.edit(index).angular = state.angular_velocity;
  });
}

void HaloExchange::sum_over_ranks(BoxTotals& totals) {
  for (const BoxTotals& of_rank : group_.all_gather(std::exchange(totals, {}))) totals += of_rank;
}

void HaloExchange::sum_islands(UnionFind& islands, std::span<IslandTotals> totals) {
  const auto root_of = [&](BodyId body) { return islands.find(bodies_.slots[body.index].index); };
  sum_islands_over_ranks(halo_, root_of, totals, group_);
}

void HaloExchange::find_roles() {
  roles.assign(bodies_.awake_count, Role::Inner);
  tiles.assign(bodies_.tiles().count(), 0);
  const auto free_velocity = [&](std::span<const Neighbour> neighbours, Role role) {
    for (const Neighbour& neighbour : neighbours) {
      for (const BodyId body : neighbour.bodies) roles[bodies_.slots[body.index].index] = role;
    }
  };
  free_velocity(halo_.receivers, Role::Boundary);
  free_velocity(halo_.owners, Role::Ghost);
}

void HaloExchange::add_import(int rank, std::vector<BodyIndex> indices) {
  if (indices.empty()) return;
  const std::uint32_t first = first_stand_in + stand_ins;
  for (const BodyIndex index : indices) stand_in_of_[index] = first_stand_in + stand_ins++;
  imports_.push_back({.rank = rank, .first = first, .indices = std::move(indices)});
}

void HaloExchange::find_links(const ContactStore& contacts, std::uint32_t first_free_body) {
  degrees_ = contacts.degrees();
  first_stand_in = first_free_body;
  stand_ins = 0;
  links.clear();
  imports_.clear();
  exports_.clear();
  has_bouncy_links_ = false;
  stand_in_of_.assign(halo_.owners.empty() ? 0 : roles.size(), none);
  std::vector<BodyIndex> own;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    for (Contact& contact : tiles[tile] != 0 ? contacts.lists()[tile].contacts : std::span<Contact>()) {
      if (!contact.has(Contact::OnBoundary) || contact.has(Contact::Refined) || !contact.touches()) continue;
      links.push_back({contact.a, contact.b, &contact, batch_kind_of(contact)});
      has_bouncy_links_ = has_bouncy_links_ || contact.has(Contact::Bouncy);
      for (const BodyIndex index : {contact.a, contact.b}) {
        if (std::exchange(stand_in_of_[index], wanted) == wanted || roles[index] == Role::Ghost) continue;
        roles[index] = Role::Boundary;
        own.push_back(index);
      }
    }
  }
  if (!own.empty()) exports_.push_back({.rank = group_.rank(), .indices = own, .is_bouncy = has_bouncy_links_});
  add_import(group_.rank(), std::move(own));

  // Each owner is told which of its ghosts need stand-ins, by their places in its list. One more number says whether
  // any contact here is bouncy.
  for (const Neighbour& owner : halo_.owners) {
    std::vector<std::uint32_t> places;
    std::vector<BodyIndex> indices;
    for (std::uint32_t place = 0; place < owner.bodies.size(); ++place) {
      const BodyIndex index = bodies_.slots[owner.bodies[place].index].index;
      if (stand_in_of_[index] == none) continue;
      places.push_back(place);
      indices.push_back(index);
    }
    places.push_back(has_bouncy_links_ ? 1 : 0);
    group_.send(owner.rank, Tag::Requests, places);
    add_import(owner.rank, std::move(indices));
  }
  for (Link& link : links) link = {stand_in_of_[link.a], stand_in_of_[link.b], link.contact, link.kind};
}

void HaloExchange::receive_requests() {
  for (const Neighbour& neighbour : halo_.receivers) {
    std::vector<std::uint32_t> places = group_.receive<std::uint32_t>(neighbour.rank, Tag::Requests);
    Export outgoing{.rank = neighbour.rank, .is_bouncy = places.back() != 0};
    places.pop_back();
    for (const std::uint32_t place : places)
      outgoing.indices.push_back(bodies_.slots[neighbour.bodies[place].index].index);
    if (!places.empty()) exports_.push_back(std::move(outgoing));
  }
  users_.assign(roles.size(), 0);
  for (const Export& outgoing : exports_) {
    for (const BodyIndex index : outgoing.indices) ++users_[index];
  }
}

bool HaloExchange::is_bouncy() const { return std::ranges::any_of(exports_, &Export::is_bouncy); }

// The angular part of a twist carries the root of the inertia, so it scales with the root of the share.
void HaloExchange::send_bodies(HaloPass pass, const SolverBodies& solver) {
  if (pass == HaloPass::Prepare) receive_requests();
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>())
    incoming.ticket = group_.expect<Twists>(incoming.rank, Tag::Bodies, incoming.indices.size());

  for (Export& outgoing : exports_) {
    if (pass == HaloPass::Bounce && !outgoing.is_bouncy) continue;
    std::vector<Twists> records(outgoing.indices.size());
    for_each_listed(team_, "pack halo", records.size(), [&](std::size_t i) {
      const BodyIndex index = outgoing.indices[i];
      const auto parts = static_cast<float>(users_[index]);
      const float root = std::sqrt(parts);
      const Twist& velocity = solver.velocity[index];
      const Twist& displacement = solver.displacement[index];
      const AngularFrame& frame = solver.frames[index];
      records[i] = {{velocity.linear, velocity.inverse_mass * parts, velocity.angular / root},
                    pass == HaloPass::Prepare
                        ? std::bit_cast<Twist>(AngularFrame{frame.axes, frame.roots * root, frame.crowding})
                        : Twist{.linear = displacement.linear, .angular = displacement.angular / root}};
    });
    outgoing.ticket = group_.expect<Twists>(outgoing.rank, Tag::Changes, records.size());
    group_.send(outgoing.rank, Tag::Bodies, records);
  }
}

void HaloExchange::receive_bodies(HaloPass pass, SolverBodies& solver) {
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>()) {
    incoming.bodies = group_.wait_for<Twists>(incoming.ticket);
    for_each_listed(team_, "unpack halo", incoming.bodies.size(), [&](std::size_t i) {
      const std::size_t body = incoming.first + i;
      solver.velocity[body] = solver.free_velocity[body] = incoming.bodies[i].first;
      solver.displacement[body] = pass == HaloPass::Prepare ? Twist{} : incoming.bodies[i].second;
      if (pass != HaloPass::Prepare) return;
      AngularFrame& frame = solver.frames[body] = std::bit_cast<AngularFrame>(incoming.bodies[i].second);
      if (const std::uint32_t carried = degrees_[incoming.indices[i]].carried; carried > 1)
        frame.crowding = std::max(frame.crowding, static_cast<float>(carried));
    });
  }
}

void HaloExchange::send_changes(HaloPass pass, const SolverBodies& solver) {
  const Buffer<Twist>& results = solver.*result_of(pass);
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>()) {
    for_each_listed(team_, "pack changes", incoming.bodies.size(), [&](std::size_t i) {
      const std::size_t body = incoming.first + i;
      Twists& twists = incoming.bodies[i];
      twists = {difference(results[body], pass == HaloPass::Separate ? twists.second : twists.first),
                difference(solver.velocity[body], results[body])};
      if (pass == HaloPass::Separate) twists.second = {.unused = solver.sags[body]};
    });
    group_.send(incoming.rank, Tag::Changes, incoming.bodies);
  }
}

void HaloExchange::add_changes(const Export& outgoing, Twist Twists::*which, Buffer<Twist>& twists) const {
  for_each_listed(team_, "add changes", outgoing.indices.size(), [&](std::size_t i) {
    const BodyIndex index = outgoing.indices[i];
    const float share = 1 / static_cast<float>(users_[index]);
    twists[index].linear += (outgoing.changes[i].*which).linear * share;
    twists[index].angular += (outgoing.changes[i].*which).angular * std::sqrt(share);
  });
}

void HaloExchange::receive_changes(HaloPass pass, SolverBodies& solver) {
  for (Export& outgoing : exports_) {
    if (pass == HaloPass::Bounce && !outgoing.is_bouncy) continue;
    outgoing.changes = group_.wait_for<Twists>(outgoing.ticket);
    add_changes(outgoing, &Twists::first, pass == HaloPass::Solve ? solver.velocity : solver.*result_of(pass));
    for (std::size_t i = 0; pass == HaloPass::Separate && i < outgoing.indices.size(); ++i) {
      float& sag = solver.sags[outgoing.indices[i]];
      sag = std::max(sag, outgoing.changes[i].second.unused);
    }
  }
}

void HaloExchange::apply_relaxation(SolverBodies& solver) {
  for (const Export& outgoing : exports_) add_changes(outgoing, &Twists::second, solver.velocity);
}

}  // namespace scree::distributed
