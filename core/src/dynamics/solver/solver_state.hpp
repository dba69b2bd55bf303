// The solver's working data. Only the list of joints outlasts a step, but all the memory is kept.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynamics/contacts/link.hpp"
#include "dynamics/solver/block_solve.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/joints/joint_list.hpp"
#include "parallel/arena.hpp"
#include "parallel/colouring.hpp"
#include "parallel/pipeline.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree {

class ArticulationSolver;

/// Batches of one kind, which one thread works through in order.
struct BatchRun {
  /// The flags of a contact that cost its run more memory and work.
  static constexpr std::uint16_t extra_flags = Contact::Bouncy | Contact::Rolling | Contact::Locked |
                                               Contact::Conveyed | Contact::JointedBounce | Contact::Elastic |
                                               Contact::MovingImage;

  BatchKind kind = BatchKind::Balls;
  bool is_reported = false;  ///< whether it sums its impulses for the contact reports
  std::uint16_t flags = 0;   ///< the `extra_flags` of all its contacts together
  std::uint32_t count = 0;
  std::byte* batches = nullptr;
};

struct BodySet {
  std::span<const std::uint32_t> bodies;
  std::span<const Damper> dampers;
  /// Whether gravity alone acts on every body, so that `SolverBodies::external_impulse` is neither written nor read.
  bool plain = true;
};

/// Places in `JointList::jointed_bodies`.
struct JointedSet {
  std::span<const std::uint32_t> steady;
  std::span<const std::uint32_t> tumbling;

  [[nodiscard]] bool empty() const { return steady.empty() && tumbling.empty(); }
};

/// A point of a contact with a static or kinematic body, in its batch.
struct SupportPoint {
  std::byte* batch = nullptr;
  BodyIndex body = 0;
  std::uint32_t order = 0;  ///< in which the batches list it
  BatchKind kind = BatchKind::FixedOne;
  std::uint8_t lane = 0;
  std::uint8_t point = 0;
};

/// The points of some wedged bodies, by body. See wedges.hpp.
struct WedgeSet {
  std::span<SupportPoint> supports;
  std::span<BlockPoint> points;  ///< working memory for each
};

/// Some of one tile's bodies, and the batches among them.
struct Group {
  BodySet set;
  std::array<BatchRun, batch_kind_count> runs{};
  WedgeSet wedges;
  JointedSet jointed_bodies;
  std::span<const BatchRun> joint_runs;
  /// Those that it hosts. An open group's may have bodies in other tiles.
  ArticulationSolver* articulations = nullptr;
  std::size_t articulation_count = 0;
  std::uint16_t flags = 0;         ///< of all its runs together
  bool has_bouncy_border = false;  ///< whether one of its bodies has a bouncy contact with another tile's
  bool has_pieces = false;         ///< whether it has a split body or a proxy
  bool has_wedges = false;         ///< whether it has a wedged body
};

/// A solver body that takes a few of a split body's contacts, and a share of its mass.
struct Proxy {
  BodyIndex split_body = 0;
  std::uint32_t body = 0;
  float contacts = 0;
  float share = 0;  ///< until `split_masses` normalises it, the mass that presses on it
};

/// What a tile leaves for the stages in which all tiles work together.
struct TilePlan {
  Group open;                 ///< the islands that reach beyond the tile
  std::span<Link> crossings;  ///< the tile's contacts and joints with bodies in other tiles
  std::span<Proxy> proxies;
  std::uint16_t crossing_flags = 0;
  int last_bounce_round = 0;  ///< the last in which a bounce changed one of its bodies

  /// An estimate, for traces, of its memory that the cells use too.
  [[nodiscard]] std::size_t shared_bytes() const {
    return std::min(open.set.bodies.size(), crossings.size()) * cache_line;
  }
};

/// Some of the contacts and joints that cross the borders of a run of tiles.
struct BorderCell {
  std::span<const BatchRun> runs;
  /// Its bodies' tiles, and the cells that had those bodies last. On one thread, only a bouncy cell lists any.
  std::span<const std::uint32_t> neighbours;
  std::uint32_t batch_bytes = 0;
  std::uint32_t bodies = 0;
};

/// What is known of a solver body while the cells are made.
struct BorderBody {
  std::uint32_t tile = none;
  std::uint32_t last_cell = none;
  std::array<std::uint32_t, 2> claims{none, none};  ///< for the even layers and the odd ones
  ColourSet colours = 0;
};

/// The pipeline's layer 0 is the tiles, and its other nodes are the cells.
struct Border {
  explicit Border(Memory* memory) : pipeline(memory), cells(memory), bodies(memory), waiting(memory) {}

  Pipeline pipeline;
  Buffer<BorderCell> cells;           ///< by node
  Buffer<BorderBody> bodies;          ///< by solver body
  Buffer<std::span<Link>> waiting;    ///< by tile: the links that are in no cell yet
  std::uint16_t flags = 0;            ///< of all the contacts together
  bool is_reported = false;           ///< as in `BatchRun`
  std::size_t first_inner_layer = 1;  ///< on MPI ranks, no cell from here on has a boundary body

  void reset(std::uint32_t tiles, const Team& team) {
    pipeline.reset(tiles, team);
    waiting.resize(tiles);
    flags = 0;
  }
};

/// One thread's scratch memory, used for one tile at a time.
struct alignas(cache_line) PlanScratch {
  explicit PlanScratch(Memory* memory)
      : members(memory),
        colours(memory),
        inner(memory),
        others(memory),
        touched(memory),
        crossings(memory),
        proxies(memory),
        bodies(memory),
        dampers(memory),
        batches(memory),
        joint_bins(memory),
        joint_batches(memory),
        cell_links(memory),
        sorted_links(memory),
        neighbours(memory) {}

  /// The members are the tile's bodies in order, and then its proxies.
  struct Member {
    std::uint32_t parent = 0;  ///< towards the root of its island within the tile
    bool touched = false;
    bool open = false;
    bool jointed = false;
  };

  /// A contact between two members.
  struct Inner {
    std::uint32_t contact = 0;  ///< its place in the tile's list
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint16_t flags = 0;
    std::uint16_t bin = 0;  ///< by group, kind and colour; until it is coloured, its kind
  };

  struct CellLink {
    Link* link = nullptr;
    std::uint32_t colour = 0;
    std::uint32_t lane = 0;  ///< counted through all the batches of its colour
  };

  Buffer<Member> members;
  Buffer<ColourSet> colours;
  Buffer<Inner> inner;
  Buffer<std::uint32_t> others;   ///< the places of the contacts that need a closer look
  Buffer<std::uint32_t> touched;  ///< the members that have a contact or a joint
  Buffer<Link> crossings;
  Buffer<Proxy> proxies;

  Buffer<std::uint32_t> bodies;
  Buffer<Damper> dampers;
  Buffer<std::byte> batches;
  Buffer<std::uint32_t> joint_bins;
  Buffer<std::byte> joint_batches;

  Buffer<CellLink> cell_links;
  Buffer<CellLink> sorted_links;
  Buffer<std::uint32_t> neighbours;

  void reserve_like(const PlanScratch& other) {
    using P = PlanScratch;
    reserve_fields_like(*this, other, &P::members, &P::colours, &P::inner, &P::others, &P::touched, &P::crossings,
                        &P::proxies, &P::bodies, &P::dampers, &P::batches, &P::joint_bins, &P::joint_batches,
                        &P::cell_links, &P::sorted_links, &P::neighbours);
  }
};

struct SolverState {
  SolverState(SlabPool& pool, std::size_t workers, Memory* memory)
      : bodies(memory),
        joints(memory),
        plans(memory),
        border(memory),
        boundary(memory),
        proxies(memory),
        proxy_order(memory),
        pieces(memory),
        split_ends(memory),
        scratch(memory),
        arena(pool) {
    scratch.reserve(workers);
    while (scratch.size() < workers) scratch.emplace_back(memory);
  }

  SolverBodies bodies;
  JointList joints;

  Buffer<TilePlan> plans;
  Border border;
  Border boundary;                    ///< the batches among the stand-ins of a `RankBoundary`
  Buffer<Proxy> proxies;              ///< tile by tile
  Buffer<std::uint64_t> proxy_order;  ///< split body, index in `proxies`
  Buffer<Proxy> pieces;               ///< grouped by split body, each group starting with the body itself
  Buffer<std::uint32_t> split_ends;   ///< in `pieces`
  std::pmr::vector<PlanScratch> scratch;
  Arena arena;
};

}  // namespace scree
