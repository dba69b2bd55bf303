#include "solver/tile_plan.hpp"

#include <algorithm>
#include <array>

#include "simd/lanes.hpp"
#include "solver/body_passes.hpp"
#include "solver/row_runs.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t run_count = 2 * row_kind_count;  // The closed group's, then the open one's.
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
  TilePlanner(const RowContext& context, std::uint32_t tile, std::atomic<std::uint32_t>& next_proxy,
              PlanScratch& scratch, SolverState& state)
      : context_(context),
        first_(context.tiles.begin(tile)),
        size_(context.tiles.end(tile) - first_),
        contacts_(context.lists[tile].contacts),
        next_proxy_(next_proxy),
        scratch_(scratch),
        state_(state),
        plan_(state.plans[tile]) {}

  Group plan(bool has_hubs) {
    plan_ = {};
    enrol_bodies();
    link_contacts(has_hubs);
    mark_open_islands();
    Group closed;
    list_bodies(closed);
    lay_out_rows(closed);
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

  void enrol_bodies() {
    scratch_.members.resize(size_);
    for (std::uint32_t i = 0; i < size_; ++i) {
      const Degree& degree = state_.degrees[first_ + i];
      const bool open = degree.outside != 0 || degree.is_hub();
      scratch_.members[i] = {.parent = i, .touched = open, .open = open};
    }
    scratch_.inner.clear();
    scratch_.crossings.clear();
    scratch_.proxies.clear();
  }

  std::uint32_t root_of(std::uint32_t member) {
    Member* members = scratch_.members.data();
    while (members[member].parent != member) member = members[member].parent = members[members[member].parent].parent;
    return member;
  }

  /// The member that takes a hub's next contact.
  std::uint32_t proxy_for(Row hub, Row partner) {
    Recent& recent = recent_[hub % recent_.size()];
    if (recent.hub != hub || recent.uses == contacts_per_proxy) {
      const auto member = static_cast<std::uint32_t>(scratch_.members.size());
      scratch_.members.push_back({.parent = member, .touched = true, .open = true});
      scratch_.proxies.push_back({.hub = hub, .body = next_proxy_++});
      recent = {hub, member, 0};
    }
    ++recent.uses;
    const Buffer<Velocity>& velocities = context_.bodies.velocities;
    scratch_.proxies[recent.member - size_].share +=
        1 / std::max(velocities[hub].inverse_mass, velocities[partner].inverse_mass);
    return recent.member;
  }

  /// The member for one side of a contact, or `none` if the body is in another tile.
  std::uint32_t member_for(Row row, Row partner, bool may_be_hub) {
    if (may_be_hub && state_.degrees[row].is_hub()) return proxy_for(row, partner);
    return row - first_ < size_ ? row - first_ : none;
  }

  void link_contacts(bool has_hubs) {
    for (Contact& contact : contacts_) {
      if (!contact.touches()) continue;
      ++plan_.contact_count;
      const Row row_a = contact.has(Contact::FixedA) ? contact.b : contact.a;
      const Row row_b = contact.has(Contact::FixedB) ? contact.a : contact.b;
      const std::uint32_t a = member_for(row_a, row_b, has_hubs && row_a != row_b);
      const std::uint32_t b = member_for(row_b, row_a, has_hubs && row_a != row_b);
      Member* members = scratch_.members.data();
      if (a != none && b != none) {
        scratch_.inner.push_back({.contact = &contact, .a = a, .b = b});
        members[a].touched = members[b].touched = true;
        const std::uint32_t root_a = root_of(a);
        const std::uint32_t root_b = root_of(b);
        members[std::max(root_a, root_b)].parent = std::min(root_a, root_b);
      } else {
        scratch_.crossings.push_back(
            {a == none ? row_a : solver_body(a), b == none ? row_b : solver_body(b), &contact});
        plan_.flags |= contact.flags;
        const std::uint32_t inside = std::min(a, b);
        if (inside != none) members[inside].touched = members[inside].open = true;
      }
    }
  }

  /// An island is open if any member is. A parent always comes before its children, which one pass each way uses.
  void mark_open_islands() {
    const std::span<Member> members = scratch_.members;
    for (std::size_t i = members.size(); i-- > 0;) members[members[i].parent].open |= members[i].open;
    for (Member& member : members) member.open = members[member.parent].open;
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
    load_bodies(context_.bodies, bodies, context_.step, state_.bodies);

    scratch_.restraints.clear();
    const auto restrain = [&](Row row, std::uint32_t body) {
      if (!context_.bodies.traits[row].has(Traits::Restrained)) return;
      scratch_.restraints.push_back(restraint_of(context_.bodies, row, body, context_.step.substep));
    };
    for (const Row row : bodies) restrain(row, row);
    for (const Proxy& proxy : open ? std::span<const Proxy>(scratch_.proxies) : std::span<const Proxy>()) {
      bodies.push_back(proxy.body);
      restrain(proxy.hub, proxy.body);
    }
    return {bodies, scratch_.restraints};
  }

  void list_bodies(Group& closed) {
    for (std::uint32_t i = 0; i < size_; ++i)
      state_.bodies.in_contact[first_ + i] = scratch_.members[i].touched ? 1 : 0;
    const BodySet open = collect(true);
    plan_.open.set = {copy_to(state_.arena, open.bodies), copy_to(state_.arena, open.restraints)};
    for (const std::uint32_t body : open.bodies) state_.border.colours[body] = 0;
    closed.set = collect(false);
  }

  /// Sorts the contacts by group, kind and colour, each colour padded to whole rows. Kinds are coloured separately:
  /// one thread works through them in turn, so only the lanes of a row need to be independent.
  std::array<RowRun, run_count> sort_into_rows() {
    std::array<RowRun, run_count> runs{};
    std::array<std::uint32_t, bin_count> sizes{};
    scratch_.colours.assign(scratch_.members.size() * row_kind_count, 0);
    for (PlanScratch::Inner& inner : scratch_.inner) {
      const auto kind = static_cast<std::size_t>(row_kind_of(*inner.contact));
      ColourSet* colours = scratch_.colours.data() + kind * scratch_.members.size();
      const std::size_t run = kind + (scratch_.members[inner.b].open ? row_kind_count : 0);
      inner.bin = static_cast<std::uint32_t>(run * colour_count) + take_colour(colours[inner.a], colours[inner.b]);
      runs[run].flags |= inner.contact->flags;
      ++sizes[inner.bin];
    }

    const auto stride = [](std::size_t bin) { return bin % colour_count == overflow_colour ? lane_count : 1; };
    std::array<std::size_t, bin_count> next;
    std::size_t total = 0;
    for (std::size_t run = 0; run < run_count; ++run) {
      runs[run].kind = static_cast<RowKind>(run % row_kind_count);
      // The greedy rule leaves no colour empty below one that is used.
      for (std::size_t bin = run * colour_count; bin < (run + 1) * colour_count && sizes[bin] != 0; ++bin) {
        const std::size_t rows = (sizes[bin] * stride(bin) + lane_count - 1) / lane_count;
        next[bin] = total;
        total += rows * lane_count;
        runs[run].count += static_cast<std::uint32_t>(rows);
      }
    }

    Buffer<Link>& sorted = scratch_.sorted;
    sorted.assign(total, {});
    for (const PlanScratch::Inner& inner : scratch_.inner) {
      sorted[next[inner.bin]] = {solver_body(inner.a), solver_body(inner.b), inner.contact};
      next[inner.bin] += stride(inner.bin);
    }
    return runs;
  }

  void lay_out_rows(Group& closed) {
    std::array<RowRun, run_count> runs = sort_into_rows();
    std::array<std::size_t, 2> bytes{};
    for (std::size_t run = 0; run < run_count; ++run) bytes[run / row_kind_count] += bytes_for(runs[run]);
    scratch_.rows.clear();
    std::array<std::byte*, 2> memory{scratch_.rows.extend(bytes[0]).data(),
                                     state_.arena.allocate<std::byte>(bytes[1]).data()};

    std::span<const Link> links = scratch_.sorted;
    for (std::size_t i = 0; i < run_count; ++i) {
      const bool open = i >= row_kind_count;
      RowRun& run = (open ? plan_.open : closed).runs[i % row_kind_count] = runs[i];
      run.rows = memory[open ? 1 : 0];
      memory[open ? 1 : 0] += bytes_for(run);
      link_rows(run, links);
      links = links.subspan(run.count * lane_count);
      if (open) plan_.flags |= run.flags;
    }
  }

  struct Recent {
    Row hub = none;
    std::uint32_t member = 0;
    std::uint32_t uses = 0;
  };

  const RowContext& context_;
  Row first_;
  std::uint32_t size_;
  std::span<Contact> contacts_;
  std::atomic<std::uint32_t>& next_proxy_;
  PlanScratch& scratch_;
  SolverState& state_;
  TilePlan& plan_;
  std::array<Recent, 16> recent_{};  ///< the proxies that still have room, by a hash of the hub
};

}  // namespace

Group plan_tile(const RowContext& context, std::uint32_t tile, bool has_hubs, std::atomic<std::uint32_t>& next_proxy,
                PlanScratch& scratch, SolverState& state) {
  return TilePlanner(context, tile, next_proxy, scratch, state).plan(has_hubs);
}

}  // namespace scree::SCREE_ISA
