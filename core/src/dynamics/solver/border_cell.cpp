#include "dynamics/solver/border_cell.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "dynamics/solver/batch_filler.hpp"
#include "dynamics/solver/joints/joint_plan.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t kind_count = batch_kind_count + joint_kind_count;
constexpr std::uint32_t least_lanes = 4;

class CellFiller {
 public:
  CellFiller(Border& border, std::uint32_t node, PlanScratch& scratch)
      : border_(border), node_(node), scratch_(scratch), cell_(border.cells[node]) {}

  void fill(bool may_leave, Arena& arena) {
    sort_by_kind();
    std::size_t run_count = 0;
    for (std::size_t place = 0; place < kind_count; ++place) {
      if (links_at(place).empty()) continue;
      colour(place, may_leave);
      run_count += runs_[place].count != 0 ? 1 : 0;
      cell_.batch_bytes += static_cast<std::uint32_t>(bytes_for(runs_[place]));
    }
    scratch_.neighbours.clear();
    const bool bounces =
        std::ranges::any_of(runs_, [](const BatchRun& run) { return (run.flags & Contact::Bouncy) != 0; });
    if (border_.pipeline.needs_neighbours() || bounces) find_neighbours();

    const std::size_t neighbours = scratch_.neighbours.size();
    const std::size_t bytes = cell_.batch_bytes + run_count * sizeof(BatchRun) + neighbours * sizeof(std::uint32_t);
    std::byte* memory = arena.allocate<std::byte>(bytes).data();
    auto* runs = reinterpret_cast<BatchRun*>(memory + cell_.batch_bytes);
    cell_.runs = {runs, run_count};
    cell_.neighbours = {reinterpret_cast<std::uint32_t*>(runs + run_count), neighbours};
    std::ranges::copy(scratch_.neighbours, reinterpret_cast<std::uint32_t*>(runs + run_count));
    for (std::size_t place = 0; place < kind_count; ++place) {
      BatchRun& run = runs_[place];
      if (run.count == 0) continue;
      run.batches = std::exchange(memory, memory + bytes_for(run));
      is_joint(run.kind) ? link<JointFiller>(place) : link<BatchFiller>(place);
      std::construct_at(runs++, run);
    }
  }

 private:
  using CellLink = PlanScratch::CellLink;

  /// As in a tile, joints are solved before contacts.
  static std::size_t place_of(BatchKind kind) {
    return (static_cast<std::size_t>(kind) + joint_kind_count) % kind_count;
  }

  [[nodiscard]] std::span<CellLink> links_at(std::size_t place) const {
    return {scratch_.sorted_links.data() + firsts_[place], scratch_.sorted_links.data() + firsts_[place + 1]};
  }

  void sort_by_kind() {
    for (const CellLink& each : scratch_.cell_links) ++firsts_[place_of(each.link->kind)];
    for (std::size_t place = 1; place <= kind_count; ++place) firsts_[place] += firsts_[place - 1];
    scratch_.sorted_links.resize(scratch_.cell_links.size());
    for (std::size_t i = scratch_.cell_links.size(); i-- > 0;)
      scratch_.sorted_links[--firsts_[place_of(scratch_.cell_links[i].link->kind)]] = scratch_.cell_links[i];
  }

  /// A link that is left for later gets no colour.
  void colour(std::size_t place, bool may_leave) {
    const std::span<CellLink> links = links_at(place);
    BorderBody* const bodies = border_.bodies.data();
    std::array<std::uint32_t, colour_count>& sizes = sizes_[place] = {};
    for (const CellLink& each : links) bodies[each.link->a].colours = bodies[each.link->b].colours = 0;
    for (CellLink& each : links) {
      each.colour = take_colour(bodies[each.link->a].colours, bodies[each.link->b].colours);
      each.lane = sizes[each.colour]++;
    }
    BatchRun& run = runs_[place] = {.kind = links[0].link->kind, .is_reported = border_.is_reported};
    for (std::uint32_t colour = 0; colour < colour_count; ++colour) {
      const std::uint32_t rest = sizes[colour] % lane_count;
      if (may_leave && rest < least_lanes && colour != overflow_colour) sizes[colour] -= rest;
      run.count += batches_for(sizes[colour], colour);
    }
    const bool has_flags = !is_joint(run.kind) && (border_.flags & BatchRun::extra_flags) != 0;
    for (CellLink& each : links) {
      if (each.lane >= sizes[each.colour]) {
        each.colour = none;
      } else if (has_flags) {
        run.flags |= each.link->contact->flags;
      }
    }
  }

  void find_neighbours() {
    Buffer<std::uint32_t>& neighbours = scratch_.neighbours;
    const auto add = [&](std::uint32_t other) {
      if (other != none && std::ranges::find(neighbours, other) == neighbours.end()) neighbours.push_back(other);
    };
    for (const CellLink& each : scratch_.sorted_links) {
      if (each.colour == none) continue;
      for (const std::uint32_t index : {each.link->a, each.link->b}) {
        BorderBody& body = border_.bodies[index];
        if (body.last_cell == node_) continue;
        add(body.tile);
        add(std::exchange(body.last_cell, node_));
        ++cell_.bodies;
      }
    }
  }

  template <class Filler>
  void link(std::size_t place) {
    constexpr bool for_joints = std::is_same_v<Filler, JointFiller>;
    const BatchRun& run = runs_[place];
    std::array<Filler, colour_count> fillers;
    std::uint32_t colours = 0;
    for (std::uint32_t first_batch = 0; first_batch < run.count; ++colours) {
      const std::uint32_t batches = batches_for(sizes_[place][colours], colours);
      if constexpr (!for_joints) note_colour(independent_batches(run) + first_batch, batches, colours);
      fillers[colours] = Filler(run, std::exchange(first_batch, first_batch + batches), colours);
    }
    for (const CellLink& each : links_at(place)) {
      if (each.colour == none) continue;
      if constexpr (for_joints) {
        fillers[each.colour].add(each.link->joint);
      } else {
        fillers[each.colour].add(*each.link);
      }
      each.link->a = none;
    }
    for (std::uint32_t colour = 0; colour < colours; ++colour) fillers[colour].finish();
  }

  Border& border_;
  std::uint32_t node_;
  PlanScratch& scratch_;
  BorderCell& cell_;
  std::array<std::uint32_t, kind_count + 1> firsts_{};
  std::array<BatchRun, kind_count> runs_{};
  std::array<std::array<std::uint32_t, colour_count>, kind_count> sizes_;  // NOLINT(*-member-init): `colour` does it
};

}  // namespace

void fill_cell(Border& border, std::uint32_t node, bool may_leave, PlanScratch& scratch, Arena& arena) {
  border.cells[node] = {};
  if (!scratch.cell_links.empty()) CellFiller(border, node, scratch).fill(may_leave, arena);
}

}  // namespace scree::SCREE_ISA
