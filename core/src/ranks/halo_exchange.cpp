#include "ranks/halo_exchange.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ranks/islands.hpp"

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
  return pass == HaloPass::Separate ? &SolverBodies::travel : &SolverBodies::mark;
}

}  // namespace

void HaloExchange::set_halo(const Halo& halo) {
  halo_ = halo;
  for (std::vector<Neighbour>* neighbours : {&halo_.receivers, &halo_.owners}) {
    for (Neighbour& neighbour : *neighbours)
      std::erase_if(neighbour.bodies, [&](BodyId body) { return !bodies_.is_awake(bodies_.slots[body.index].row); });
    std::erase_if(*neighbours, [](const Neighbour& neighbour) { return neighbour.bodies.empty(); });
  }
}

// A ghost has its owner's verdict, so the two ranks keep the same bodies.
RankBoundary& HaloExchange::for_parts() {
  if (!for_parts_) for_parts_ = std::make_unique<HaloExchange>(bodies_, group_);
  for_parts_->set_halo(halo_);
  return *for_parts_;
}

/// Calls write(ghost's row, value) with what read(row) gave on the ghost's owner.
template <class Read, class Write>
void HaloExchange::send_to_ghosts(const Read& read, const Write& write) {
  using Value = decltype(read(Row{}));
  for (const Neighbour& receiver : halo_.receivers) {
    std::vector<Value> values;
    values.reserve(receiver.bodies.size());
    for (const BodyId body : receiver.bodies) values.push_back(read(bodies_.slots[body.index].row));
    group_.send(receiver.rank, Tag::States, values);
  }
  for (const Neighbour& owner : halo_.owners) {
    const std::vector<Value> values = group_.receive<Value>(owner.rank, Tag::States);
    for (std::size_t i = 0; i < values.size(); ++i) write(bodies_.slots[owner.bodies[i].index].row, values[i]);
  }
}

void HaloExchange::copy_to_ghosts(std::span<std::byte> values) {
  send_to_ghosts([&](Row row) { return values[row]; }, [&](Row row, std::byte value) { values[row] = value; });
}

void HaloExchange::update_ghosts(Bodies& bodies) {
  const auto read = [&](Row row) {
    return BodyState{bodies.poses[row].origin, bodies.poses[row].orientation, bodies.velocities[row].linear,
                     bodies.velocities[row].angular};
  };
  send_to_ghosts(read, [&](Row row, const BodyState& state) {
    bodies.poses[row].origin = state.position;
    bodies.poses[row].orientation = state.orientation;
    bodies.velocities[row].linear = state.velocity;
    bodies.velocities[row].angular = state.angular_velocity;
  });
}

void HaloExchange::sum_islands(UnionFind& islands, std::span<IslandTotals> totals) {
  const auto root_of = [&](BodyId body) { return islands.find(bodies_.slots[body.index].row); };
  sum_islands_over_ranks(halo_, root_of, totals, group_);
}

void HaloExchange::find_roles() {
  roles.assign(bodies_.awake_count, Role::Inner);
  tiles.assign(bodies_.tiles().count(), 0);
  const auto mark = [&](std::span<const Neighbour> neighbours, Role role) {
    for (const Neighbour& neighbour : neighbours) {
      for (const BodyId body : neighbour.bodies) roles[bodies_.slots[body.index].row] = role;
    }
  };
  mark(halo_.receivers, Role::Boundary);
  mark(halo_.owners, Role::Ghost);
}

void HaloExchange::add_import(int rank, std::vector<Row> rows) {
  if (rows.empty()) return;
  const std::uint32_t first = first_stand_in + stand_ins;
  for (const Row row : rows) stand_in_of_[row] = first_stand_in + stand_ins++;
  imports_.push_back({.rank = rank, .first = first, .rows = std::move(rows)});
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
  std::vector<Row> own;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    for (Contact& contact : tiles[tile] != 0 ? contacts.lists()[tile].contacts : std::span<Contact>()) {
      if (!contact.has(Contact::OnBoundary) || contact.has(Contact::Refined) || !contact.touches()) continue;
      links.push_back({contact.a, contact.b, &contact, row_kind_of(contact)});
      has_bouncy_links_ = has_bouncy_links_ || contact.has(Contact::Bouncy);
      for (const Row row : {contact.a, contact.b}) {
        if (std::exchange(stand_in_of_[row], wanted) == wanted || roles[row] == Role::Ghost) continue;
        roles[row] = Role::Boundary;
        own.push_back(row);
      }
    }
  }
  if (!own.empty()) exports_.push_back({.rank = group_.rank(), .rows = own, .is_bouncy = has_bouncy_links_});
  add_import(group_.rank(), std::move(own));

  // Each owner is told which of its ghosts need stand-ins, by their places in its list. One more number says whether
  // any contact here is bouncy.
  for (const Neighbour& owner : halo_.owners) {
    std::vector<std::uint32_t> places;
    std::vector<Row> rows;
    for (std::uint32_t place = 0; place < owner.bodies.size(); ++place) {
      const Row row = bodies_.slots[owner.bodies[place].index].row;
      if (stand_in_of_[row] == none) continue;
      places.push_back(place);
      rows.push_back(row);
    }
    places.push_back(has_bouncy_links_ ? 1 : 0);
    group_.send(owner.rank, Tag::Requests, places);
    add_import(owner.rank, std::move(rows));
  }
  for (Link& link : links) link = {stand_in_of_[link.a], stand_in_of_[link.b], link.contact, link.kind};
}

void HaloExchange::receive_requests() {
  for (const Neighbour& neighbour : halo_.receivers) {
    std::vector<std::uint32_t> places = group_.receive<std::uint32_t>(neighbour.rank, Tag::Requests);
    Export outgoing{.rank = neighbour.rank, .is_bouncy = places.back() != 0};
    places.pop_back();
    for (const std::uint32_t place : places) outgoing.rows.push_back(bodies_.slots[neighbour.bodies[place].index].row);
    if (!places.empty()) exports_.push_back(std::move(outgoing));
  }
  users_.assign(roles.size(), 0);
  for (const Export& outgoing : exports_) {
    for (const Row row : outgoing.rows) ++users_[row];
  }
}

bool HaloExchange::is_bouncy() const { return std::ranges::any_of(exports_, &Export::is_bouncy); }

// The angular part of a twist carries the root of the inertia, so it scales with the root of the share.
void HaloExchange::send_bodies(HaloPass pass, const SolverBodies& solver) {
  if (pass == HaloPass::Prepare) receive_requests();
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>())
    incoming.ticket = group_.expect<Twists>(incoming.rank, Tag::Bodies, incoming.rows.size());

  for (Export& outgoing : exports_) {
    if (pass == HaloPass::Bounce && !outgoing.is_bouncy) continue;
    std::vector<Twists> records;
    records.reserve(outgoing.rows.size());
    for (const Row row : outgoing.rows) {
      const auto parts = static_cast<float>(users_[row]);
      const float root = std::sqrt(parts);
      const Twist& velocity = solver.velocity[row];
      const Twist& travel = solver.travel[row];
      const AngularFrame& frame = solver.frames[row];
      records.push_back({{velocity.linear, velocity.inverse_mass * parts, velocity.angular / root},
                         pass == HaloPass::Prepare
                             ? std::bit_cast<Twist>(AngularFrame{frame.axes, frame.roots * root, frame.crowding})
                             : Twist{.linear = travel.linear, .angular = travel.angular / root}});
    }
    outgoing.ticket = group_.expect<Twists>(outgoing.rank, Tag::Changes, records.size());
    group_.send(outgoing.rank, Tag::Bodies, records);
  }
}

void HaloExchange::receive_bodies(HaloPass pass, SolverBodies& solver) {
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>()) {
    incoming.bodies = group_.wait_for<Twists>(incoming.ticket);
    for (std::uint32_t i = 0; i < incoming.bodies.size(); ++i) {
      const std::uint32_t body = incoming.first + i;
      solver.velocity[body] = solver.mark[body] = incoming.bodies[i].first;
      solver.travel[body] = pass == HaloPass::Prepare ? Twist{} : incoming.bodies[i].second;
      if (pass != HaloPass::Prepare) continue;
      AngularFrame& frame = solver.frames[body] = std::bit_cast<AngularFrame>(incoming.bodies[i].second);
      if (const std::uint32_t carried = degrees_[incoming.rows[i]].carried; carried > 1)
        frame.crowding = std::max(frame.crowding, static_cast<float>(carried));
    }
  }
}

void HaloExchange::send_changes(HaloPass pass, const SolverBodies& solver) {
  const Buffer<Twist>& results = solver.*result_of(pass);
  for (Import& incoming : has_imports_for(pass) ? std::span(imports_) : std::span<Import>()) {
    for (std::uint32_t body = incoming.first; Twists & twists : incoming.bodies) {
      twists = {difference(results[body], pass == HaloPass::Separate ? twists.second : twists.first),
                difference(solver.velocity[body], results[body])};
      if (pass == HaloPass::Separate) twists.second = {.unused = solver.sags[body]};
      ++body;
    }
    group_.send(incoming.rank, Tag::Changes, incoming.bodies);
  }
}

void HaloExchange::add_changes(const Export& outgoing, Twist Twists::*which, Buffer<Twist>& twists) const {
  for (std::size_t i = 0; i < outgoing.rows.size(); ++i) {
    const Row row = outgoing.rows[i];
    const float share = 1 / static_cast<float>(users_[row]);
    twists[row].linear += (outgoing.changes[i].*which).linear * share;
    twists[row].angular += (outgoing.changes[i].*which).angular * std::sqrt(share);
  }
}

void HaloExchange::receive_changes(HaloPass pass, SolverBodies& solver) {
  for (Export& outgoing : exports_) {
    if (pass == HaloPass::Bounce && !outgoing.is_bouncy) continue;
    outgoing.changes = group_.wait_for<Twists>(outgoing.ticket);
    add_changes(outgoing, &Twists::first, pass == HaloPass::Solve ? solver.velocity : solver.*result_of(pass));
    for (std::size_t i = 0; pass == HaloPass::Separate && i < outgoing.rows.size(); ++i) {
      float& sag = solver.sags[outgoing.rows[i]];
      sag = std::max(sag, outgoing.changes[i].second.unused);
    }
  }
}

void HaloExchange::apply_relaxation(SolverBodies& solver) {
  for (const Export& outgoing : exports_) add_changes(outgoing, &Twists::second, solver.velocity);
}

}  // namespace scree::distributed
