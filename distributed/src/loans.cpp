#include "loans.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "islands.hpp"

namespace scree::distributed {
namespace {

/// In `stand_in_of_`, for a body that needs one.
constexpr std::uint32_t wanted = none - 1;

Twist difference(const Twist& after, const Twist& before) {
  return {.linear = after.linear - before.linear, .angular = after.angular - before.angular};
}

/// What a trip changes, on a stand-in.
Buffer<Twist> SolverBodies::*result_of(Seam::Trip trip) {
  if (trip == Seam::Trip::Bounce) return &SolverBodies::velocity;
  return trip == Seam::Trip::Separate ? &SolverBodies::travel : &SolverBodies::mark;
}

}  // namespace

void Loans::set_halo(const Halo& halo) {
  halo_ = halo;
  for (std::vector<Neighbour>* neighbours : {&halo_.borrowers, &halo_.lenders}) {
    for (Neighbour& neighbour : *neighbours)
      std::erase_if(neighbour.bodies, [&](BodyId body) { return !bodies_.is_awake(bodies_.slots[body.index].row); });
    std::erase_if(*neighbours, [](const Neighbour& neighbour) { return neighbour.bodies.empty(); });
  }
}

// A ghost has its owner's verdict, so the two ranks keep the same bodies.
Seam& Loans::for_parts() {
  if (!for_parts_) for_parts_ = std::make_unique<Loans>(bodies_, channel_);
  for_parts_->set_halo(halo_);
  return *for_parts_;
}

/// Calls write(ghost's row, value) with what read(row) gave on the ghost's owner.
template <class Read, class Write>
void Loans::send_to_ghosts(const Read& read, const Write& write) {
  using Value = decltype(read(Row{}));
  for (const Neighbour& borrower : halo_.borrowers) {
    std::vector<Value> values;
    values.reserve(borrower.bodies.size());
    for (const BodyId body : borrower.bodies) values.push_back(read(bodies_.slots[body.index].row));
    channel_.send(borrower.rank, Tag::States, values);
  }
  for (const Neighbour& lender : halo_.lenders) {
    const std::vector<Value> values = channel_.receive<Value>(lender.rank, Tag::States);
    for (std::size_t i = 0; i < values.size(); ++i) write(bodies_.slots[lender.bodies[i].index].row, values[i]);
  }
}

void Loans::copy_to_ghosts(std::span<std::byte> values) {
  send_to_ghosts([&](Row row) { return values[row]; }, [&](Row row, std::byte value) { values[row] = value; });
}

void Loans::update_ghosts(Bodies& bodies) {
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

void Loans::sum_islands(UnionFind& islands, std::span<IslandTotals> totals) {
  const auto root_of = [&](BodyId body) { return islands.find(bodies_.slots[body.index].row); };
  sum_islands_over_ranks(halo_, root_of, totals, channel_);
}

void Loans::find_roles(const Bodies& bodies) {
  roles.assign(bodies.awake_count, Role::Inner);
  tiles.assign(bodies.tiles().count(), 0);
  const auto mark = [&](std::span<const Neighbour> neighbours, Role role) {
    for (const Neighbour& neighbour : neighbours) {
      for (const BodyId body : neighbour.bodies) roles[bodies.slots[body.index].row] = role;
    }
  };
  mark(halo_.borrowers, Role::Rim);
  mark(halo_.lenders, Role::Ghost);
}

void Loans::claim(int rank, std::vector<Row> rows) {
  if (rows.empty()) return;
  const std::uint32_t first = first_stand_in + stand_ins;
  for (const Row row : rows) stand_in_of_[row] = first_stand_in + stand_ins++;
  lenders_.push_back({.rank = rank, .first = first, .rows = std::move(rows)});
}

void Loans::find_links(const Bodies& bodies, const ContactStore& contacts, std::uint32_t first_free_body) {
  degrees_ = contacts.degrees();
  first_stand_in = first_free_body;
  stand_ins = 0;
  links.clear();
  lenders_.clear();
  borrowers_.clear();
  has_bouncy_links_ = false;
  stand_in_of_.assign(halo_.lenders.empty() ? 0 : roles.size(), none);
  std::vector<Row> own;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    for (Contact& contact : tiles[tile] != 0 ? contacts.lists()[tile].contacts : std::span<Contact>()) {
      if (!contact.has(Contact::OnSeam) || contact.has(Contact::Refined) || !contact.touches()) continue;
      links.push_back({contact.a, contact.b, &contact, row_kind_of(contact)});
      has_bouncy_links_ = has_bouncy_links_ || contact.has(Contact::Bouncy);
      for (const Row row : {contact.a, contact.b}) {
        if (std::exchange(stand_in_of_[row], wanted) == wanted || roles[row] == Role::Ghost) continue;
        roles[row] = Role::Rim;
        own.push_back(row);
      }
    }
  }
  if (!own.empty()) borrowers_.push_back({.rank = channel_.rank(), .rows = own, .is_bouncy = has_bouncy_links_});
  claim(channel_.rank(), std::move(own));

  // A lender is told the places of the wanted bodies in its list, and last whether any contact here is bouncy.
  for (const Neighbour& lender : halo_.lenders) {
    std::vector<std::uint32_t> places;
    std::vector<Row> rows;
    for (std::uint32_t place = 0; place < lender.bodies.size(); ++place) {
      const Row row = bodies.slots[lender.bodies[place].index].row;
      if (stand_in_of_[row] == none) continue;
      places.push_back(place);
      rows.push_back(row);
    }
    places.push_back(has_bouncy_links_ ? 1 : 0);
    channel_.send(lender.rank, Tag::Claims, places);
    claim(lender.rank, std::move(rows));
  }
  for (Link& link : links) link = {stand_in_of_[link.a], stand_in_of_[link.b], link.contact, link.kind};
}

void Loans::hear_claims() {
  for (const Neighbour& neighbour : halo_.borrowers) {
    std::vector<std::uint32_t> places = channel_.receive<std::uint32_t>(neighbour.rank, Tag::Claims);
    Borrower borrower{.rank = neighbour.rank, .is_bouncy = places.back() != 0};
    places.pop_back();
    for (const std::uint32_t place : places) borrower.rows.push_back(bodies_.slots[neighbour.bodies[place].index].row);
    if (!places.empty()) borrowers_.push_back(std::move(borrower));
  }
  users_.assign(roles.size(), 0);
  for (const Borrower& borrower : borrowers_) {
    for (const Row row : borrower.rows) ++users_[row];
  }
}

bool Loans::is_bouncy() const { return std::ranges::any_of(borrowers_, &Borrower::is_bouncy); }

// The angular part of a twist carries the root of the inertia, so it scales with the root of the share.
void Loans::lend(Trip trip, const SolverBodies& solver) {
  if (trip == Trip::Prepare) hear_claims();
  for (Lender& lender : goes_on(trip) ? std::span(lenders_) : std::span<Lender>())
    lender.ticket = channel_.expect<Twists>(lender.rank, Tag::Loan, lender.rows.size());

  for (Borrower& borrower : borrowers_) {
    if (trip == Trip::Bounce && !borrower.is_bouncy) continue;
    std::vector<Twists> loans;
    loans.reserve(borrower.rows.size());
    for (const Row row : borrower.rows) {
      const auto parts = static_cast<float>(users_[row]);
      const float root = std::sqrt(parts);
      const Twist& velocity = solver.velocity[row];
      const Twist& travel = solver.travel[row];
      const AngularFrame& frame = solver.frames[row];
      loans.push_back({{velocity.linear, velocity.inverse_mass * parts, velocity.angular / root},
                       trip == Trip::Prepare
                           ? std::bit_cast<Twist>(AngularFrame{frame.axes, frame.roots * root, frame.crowding})
                           : Twist{.linear = travel.linear, .angular = travel.angular / root}});
    }
    borrower.ticket = channel_.expect<Twists>(borrower.rank, Tag::Return, loans.size());
    channel_.send(borrower.rank, Tag::Loan, loans);
  }
}

void Loans::borrow(Trip trip, SolverBodies& solver) {
  for (Lender& lender : goes_on(trip) ? std::span(lenders_) : std::span<Lender>()) {
    lender.lent = channel_.redeem<Twists>(lender.ticket);
    for (std::uint32_t i = 0; i < lender.lent.size(); ++i) {
      const std::uint32_t body = lender.first + i;
      solver.velocity[body] = solver.mark[body] = lender.lent[i].first;
      solver.travel[body] = trip == Trip::Prepare ? Twist{} : lender.lent[i].second;
      if (trip != Trip::Prepare) continue;
      AngularFrame& frame = solver.frames[body] = std::bit_cast<AngularFrame>(lender.lent[i].second);
      if (const std::uint32_t carried = degrees_[lender.rows[i]].carried; carried > 1)
        frame.crowding = std::max(frame.crowding, static_cast<float>(carried));
    }
  }
}

void Loans::give_back(Trip trip, const SolverBodies& solver) {
  const Buffer<Twist>& results = solver.*result_of(trip);
  for (Lender& lender : goes_on(trip) ? std::span(lenders_) : std::span<Lender>()) {
    for (std::uint32_t body = lender.first; Twists & twists : lender.lent) {
      twists = {difference(results[body], trip == Trip::Separate ? twists.second : twists.first),
                difference(solver.velocity[body], results[body])};
      if (trip == Trip::Separate) twists.second = {.unused = solver.sags[body]};
      ++body;
    }
    channel_.send(lender.rank, Tag::Return, lender.lent);
  }
}

void Loans::add_changes(const Borrower& borrower, Twist Twists::*which, Buffer<Twist>& twists) const {
  for (std::size_t i = 0; i < borrower.rows.size(); ++i) {
    const Row row = borrower.rows[i];
    const float share = 1 / static_cast<float>(users_[row]);
    twists[row].linear += (borrower.changes[i].*which).linear * share;
    twists[row].angular += (borrower.changes[i].*which).angular * std::sqrt(share);
  }
}

void Loans::collect(Trip trip, SolverBodies& solver) {
  for (Borrower& borrower : borrowers_) {
    if (trip == Trip::Bounce && !borrower.is_bouncy) continue;
    borrower.changes = channel_.redeem<Twists>(borrower.ticket);
    add_changes(borrower, &Twists::first, trip == Trip::Solve ? solver.velocity : solver.*result_of(trip));
    for (std::size_t i = 0; trip == Trip::Separate && i < borrower.rows.size(); ++i) {
      float& sag = solver.sags[borrower.rows[i]];
      sag = std::max(sag, borrower.changes[i].second.unused);
    }
  }
}

void Loans::collect_relaxation(SolverBodies& solver) {
  for (const Borrower& borrower : borrowers_) add_changes(borrower, &Twists::second, solver.velocity);
}

}  // namespace scree::distributed
