// Cells are made a layer at a time. Each body goes to the lowest tile that has a link waiting on it, and a cell takes
// the links whose two bodies both went to its own tiles. The cells of a layer so share no body. What is left waits for
// the next layer, whose cells are larger, until one cell has all the tiles.
#include "dynamics/solver/border.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/border_cell.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Fewer would leave many lanes empty, and more would keep the neighbours waiting.
constexpr std::size_t links_for_a_cell = 48;

/// A later layer's claims are lower than any earlier one's, so none need be cleared.
std::uint32_t claim_of(std::size_t layer, std::uint32_t tile) {
  constexpr std::uint32_t tile_bits = 26;
  return static_cast<std::uint32_t>(~layer) << tile_bits | tile;
}

void claim_bodies(Border& border, std::size_t layer, std::uint32_t tile) {
  const std::uint32_t claim = claim_of(layer, tile);
  for (const Link& link : border.waiting[tile]) {
    for (const std::uint32_t body : {link.a, link.b}) {
      if (border.bodies[body].tile == tile) continue;  // No higher tile has a link to it.
      const std::atomic_ref held(border.bodies[body].claims[layer % 2]);
      std::uint32_t seen = held.load(std::memory_order_relaxed);
      while (claim < seen && !held.compare_exchange_weak(seen, claim, std::memory_order_relaxed)) {
      }
    }
  }
}

struct CellSize {
  std::uint32_t shift = 0;  ///< a cell has 2^shift tiles
  bool is_last = false;     ///< whether one cell has all the links
};

/// The smallest cells, from `shift` up, that have enough links waiting. There are none if no link is waiting.
std::optional<CellSize> size_for(std::span<const std::span<Link>> waiting, std::uint32_t shift) {
  for (;; ++shift) {
    std::size_t links = 0;
    std::size_t cells = 0;
    for (std::size_t tile = 0, next_cell = 0; tile < waiting.size(); ++tile) {
      if (waiting[tile].empty()) continue;
      links += waiting[tile].size();
      cells += tile >> shift >= next_cell ? 1 : 0;
      next_cell = (tile >> shift) + 1;
    }
    if (links == 0) return std::nullopt;
    if (cells == 1 || links >= cells * links_for_a_cell) return CellSize{shift, cells == 1};
  }
}

/// Takes the links that this cell has won, and claims the bodies of its other links for the next layer.
void make_cell(Border& border, const Pipeline::Layer& layer, std::uint32_t cell, bool is_last, PlanScratch& scratch,
               Arena& arena) {
  const std::size_t number = border.pipeline.layer_count() - 1;
  const std::uint32_t first = cell << layer.shift;
  const std::uint32_t end = std::min(static_cast<std::uint32_t>(border.waiting.size()), (cell + 1) << layer.shift);
  const auto has_won = [&](std::uint32_t body) {
    return border.bodies[body].claims[number % 2] >= claim_of(number, first);
  };
  scratch.cell_links.clear();
  for (std::uint32_t tile = first; tile < end; ++tile) {
    for (Link& link : border.waiting[tile]) {
      if (has_won(link.a) && has_won(link.b)) scratch.cell_links.push_back({&link});
    }
  }
  fill_cell(border, layer.first_node + cell, !is_last, scratch, arena);
  for (std::uint32_t tile = first; tile < end; ++tile) {
    std::span<Link>& links = border.waiting[tile];
    links = {links.begin(), std::remove_if(links.begin(), links.end(), is_in_cell)};
    claim_bodies(border, number + 1, tile);
  }
}

/// Adds layers until every link of links_of(tile) is in a cell.
template <class LinksOf>
void add_layers(Border& border, const Tiling& tiles, const LinksOf& links_of, SolverState& state, Team& team) {
  team.for_tiles("claim borders", tiles, [&](std::uint32_t tile, std::size_t) {
    border.waiting[tile] = links_of(tile);
    claim_bodies(border, border.pipeline.layer_count(), tile);
  });
  for (std::optional size = size_for(border.waiting, 0); size; size = size_for(border.waiting, size->shift + 1)) {
    const Pipeline::Layer layer = border.pipeline.add_layer(size->shift);
    border.cells.resize(border.pipeline.node_count());
    team.for_each("link borders", layer.nodes, [&](std::size_t cell, std::size_t worker) {
      make_cell(border, layer, static_cast<std::uint32_t>(cell), size->is_last, state.scratch[worker], state.arena);
      team.note_bytes(border.cells[layer.first_node + cell].bodies * cache_line);
    });
  }
}

void connect_cells(Border& border) {
  border.pipeline.connect([&](std::uint32_t node) { return border.cells[node].neighbours; });
}

/// Tells the tiles at both ends of a tile's bouncy crossings. A proxy is in none, and its group is told already.
void note_bouncy_crossings(const Tiling& tiles, const TilePlan& plan, std::span<TilePlan> plans) {
  if ((plan.crossing_flags & Contact::Bouncy) == 0) return;
  for (const Link& link : plan.crossings) {
    if (link.contact == nullptr || !link.contact->has(Contact::Bouncy)) continue;
    for (const std::uint32_t body : {link.a, link.b}) {
      if (body < tiles.size)
        std::atomic_ref(plans[tiles.tile_of(body)].open.has_bouncy_border).store(true, std::memory_order_relaxed);
    }
  }
}

/// Takes the links that have a boundary body out of `links`.
std::span<Link> take_boundary_links(std::span<Link>& links, const RankBoundary& boundary) {
  std::size_t count = 0;
  for (Link& link : links) {
    if (boundary.has_role(link.a, RankBoundary::Role::Boundary) ||
        boundary.has_role(link.b, RankBoundary::Role::Boundary))
      std::swap(link, links[count++]);
  }
  return std::exchange(links, links.subspan(count)).first(count);
}

/// The contacts with ghosts are in no tile, so equal runs of them take the place of tiles.
void plan_rank_boundary(RankBoundary& boundary, SolverState& state, Team& team) {
  Border& border = state.boundary;
  const Tiling runs{static_cast<std::uint32_t>(boundary.links.size()), 256};
  border.reset(runs.count(), team);
  if (boundary.links.empty()) return;
  border.bodies.resize(boundary.first_stand_in + boundary.stand_ins);
  std::fill_n(&border.bodies[boundary.first_stand_in], boundary.stand_ins, BorderBody{});
  const std::span<Link> links = state.arena.allocate<Link>(boundary.links.size());
  std::ranges::copy(boundary.links, links.begin());
  for (const Link& link : links) border.flags |= link.contact->flags;
  const auto run_of = [&](std::uint32_t run) {
    return links.subspan(runs.begin(run), runs.end(run) - runs.begin(run));
  };
  add_layers(border, runs, run_of, state, team);
  connect_cells(border);
}

}  // namespace

void plan_border(const SolverContext& context, SolverState& state, Team& team) {
  RankBoundary* const boundary = context.step.boundary;
  state.border.is_reported = state.boundary.is_reported = context.step.report_contacts;
  if (boundary != nullptr) plan_rank_boundary(*boundary, state, team);
  Border& border = state.border;
  border.reset(context.tiles.count(), team);
  for (const TilePlan& plan : state.plans) border.flags |= plan.crossing_flags;

  const auto first_links = [&](std::uint32_t tile) {
    TilePlan& plan = state.plans[tile];
    note_bouncy_crossings(context.tiles, plan, state.plans);
    return boundary != nullptr ? take_boundary_links(plan.crossings, *boundary) : plan.crossings;
  };
  add_layers(border, context.tiles, first_links, state, team);
  if (boundary != nullptr) {
    border.first_inner_layer = border.pipeline.layer_count();
    add_layers(
        border, context.tiles, [&](std::uint32_t tile) { return state.plans[tile].crossings; }, state, team);
  }
  connect_cells(border);
}

}  // namespace scree::SCREE_ISA
