#include "dynamics/solver/joints/joint_plan.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "dynamics/solver/batch_filler.hpp"
#include "dynamics/solver/joints/articulation_solver.hpp"
#include "dynamics/solver/joints/joint_runs.hpp"
#include "dynamics/solver/joints/jointed_bodies.hpp"

namespace scree::SCREE_ISA {
namespace {

class JointPlanner {
 public:
  JointPlanner(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch, Arena& arena)
      : context_(context),
        list_(context.joint_list),
        tile_(tile),
        first_(context.tiles.begin(tile)),
        size_(context.tiles.end(tile) - first_),
        scratch_(scratch),
        arena_(arena) {}

  void plan(const std::array<Group*, 2>& groups) {
    list_articulations(groups);
    list_jointed_bodies(groups);
    colour_joints();
    for (std::size_t open = 0; open < 2; ++open) groups[open]->joint_runs = allocate_batches(open);
    const auto [first, end] = list_.links_in(tile_);
    for (std::uint32_t link = first; link < end; ++link) {
      if (const std::uint32_t bin = scratch_.joint_bins[link - first]; bin != none) fillers_[bin].add(link);
    }
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
      if (bin_sizes_[bin] != 0) fillers_[bin].finish();
    }
  }

 private:
  /// A bin is for one group, kind and colour.
  static constexpr std::size_t bin_count = 2 * joint_kind_count * colour_count;

  [[nodiscard]] std::size_t group_of(BodyIndex index) const { return scratch_.members[index - first_].open ? 1 : 0; }

  void list_articulations(const std::array<Group*, 2>& groups) {
    const std::span<Articulation> hosted = list_.articulations_in(tile_);
    ArticulationSolver* next = arena_.allocate<ArticulationSolver>(hosted.size()).data();
    for (std::size_t open = 0; open < 2; ++open) {
      groups[open]->articulations = next;
      for (Articulation& articulation : hosted) {
        if (articulation.is_withdrawn || group_of(articulation.host) != open) continue;
        std::construct_at(next++, articulation, context_, arena_);
        ++groups[open]->articulation_count;
      }
    }
  }

  void list_jointed_bodies(const std::array<Group*, 2>& groups) {
    const auto [first, end] = list_.jointed_bodies_in(tile_);
    const auto part_of = [&](const JointedSource& source) {
      return 2 * group_of(source.host) +
             (!source.is_stand_in() && tumbles(context_.bodies.traits[source.index]) ? 1 : 0);
    };
    prefetch(&context_.bodies.poses[first_], first == end ? 0 : size_ * sizeof(Pose));
    std::array<std::size_t, 4> sizes{};
    for (std::uint32_t jointed_body = first; jointed_body < end; ++jointed_body) {
      if (!list_.sources[jointed_body].articulated) ++sizes[part_of(list_.sources[jointed_body])];
    }
    std::array<std::uint32_t*, 4> next{arena_.allocate<std::uint32_t>(end - first).data()};
    for (std::size_t part = 1; part < 4; ++part) next[part] = next[part - 1] + sizes[part - 1];
    for (std::size_t open = 0; open < 2; ++open) {
      groups[open]->jointed_bodies = {{next[2 * open], sizes[2 * open]}, {next[2 * open + 1], sizes[2 * open + 1]}};
    }
    for (std::uint32_t jointed_body = first; jointed_body < end; ++jointed_body) {
      if (list_.sources[jointed_body].articulated) continue;
      const std::size_t part = part_of(list_.sources[jointed_body]);
      *next[part]++ = jointed_body;
      load_jointed_body(jointed_body, !groups[part / 2]->set.plain, context_);
    }
  }

  void colour_joints() {
    const auto [first, end] = list_.links_in(tile_);
    scratch_.colours.resize(size_ * joint_kind_count);
    std::array<bool, joint_kind_count> is_cleared{};
    scratch_.joint_bins.assign(end - first, none);
    for (std::uint32_t i = first; i < end; ++i) {
      const JointLink& link = list_.links[i];
      const auto [a, b] = link.hosts;
      if (link.articulated || std::max(a, b) - first_ >= size_) continue;
      prefetch(&context_.joints.loads[link.joint]);
      const std::size_t kind = static_cast<std::size_t>(link.kind) - batch_kind_count;
      ColourSet* const colours = &scratch_.colours[kind * size_];
      if (!std::exchange(is_cleared[kind], true)) std::fill_n(colours, size_, 0);
      const std::size_t bin = (group_of(a) * joint_kind_count + kind) * colour_count +
                              take_colour(colours[a - first_], colours[b - first_]);
      scratch_.joint_bins[i - first] = static_cast<std::uint32_t>(bin);
      ++bin_sizes_[bin];
    }
  }

  std::span<const BatchRun> allocate_batches(std::size_t open) {
    std::array<BatchRun, joint_kind_count> runs{};
    std::size_t used = 0;
    std::size_t bytes = 0;
    for (std::size_t kind = 0; kind < joint_kind_count; ++kind) {
      BatchRun run{.kind = static_cast<BatchKind>(batch_kind_count + kind)};
      for_each_bin(open, run, [&](std::size_t, std::uint32_t batches) { run.count += batches; });
      if (run.count != 0) runs[used++] = run;
      bytes += bytes_for(run);
    }
    if (used == 0) return {};
    scratch_.joint_batches.clear();
    std::byte* memory =
        open != 0 ? arena_.allocate<std::byte>(bytes).data() : scratch_.joint_batches.extend(bytes).data();
    const std::span<BatchRun> kept = arena_.allocate<BatchRun>(used);
    for (std::size_t i = 0; i < used; ++i) {
      BatchRun& run = kept[i] = runs[i];
      run.batches = std::exchange(memory, memory + bytes_for(run));
      std::uint32_t first_batch = 0;
      for_each_bin(open, run, [&](std::size_t bin, std::uint32_t batches) {
        fillers_[bin] = JointFiller(run, std::exchange(first_batch, first_batch + batches), bin % colour_count);
      });
    }
    return kept;
  }

  /// Calls visit(bin, the batches that it needs).
  template <class Visit>
  void for_each_bin(std::size_t open, const BatchRun& run, const Visit& visit) const {
    const std::size_t first =
        (open * joint_kind_count + static_cast<std::size_t>(run.kind) - batch_kind_count) * colour_count;
    for (std::size_t colour = 0; colour < colour_count && bin_sizes_[first + colour] != 0; ++colour) {
      visit(first + colour, batches_for(bin_sizes_[first + colour], colour));
    }
  }

  const SolverContext& context_;
  JointList& list_;
  std::uint32_t tile_;
  BodyIndex first_;
  std::size_t size_;
  PlanScratch& scratch_;
  Arena& arena_;
  std::array<std::uint32_t, bin_count> bin_sizes_{};
  std::array<JointFiller, bin_count> fillers_;
};

}  // namespace

void plan_joints(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch, Arena& arena, Group& closed,
                 Group& open) {
  JointPlanner(context, tile, scratch, arena).plan({&closed, &open});
}

JointFiller::JointFiller(const BatchRun& run, std::uint32_t first_batch, std::size_t colour)
    : batch_(run.batches + first_batch * joint_batch_size(run.kind)),
      batch_size_(static_cast<std::uint32_t>(joint_batch_size(run.kind))),
      lane_(0),
      alone_(colour == overflow_colour) {}

void JointFiller::add(std::uint32_t link) {
  prefetch(batch_ + batch_size_);
  reinterpret_cast<std::uint32_t*>(batch_)[lane_++] = link;
  if (alone_ || lane_ == lane_count) finish();
}

void JointFiller::finish() {
  if (lane_ == 0) return;
  auto* const links = reinterpret_cast<std::uint32_t*>(batch_);
  std::fill(links + lane_, links + lane_count, links[0]);
  lane_ = 0;
  batch_ += batch_size_;
}

}  // namespace scree::SCREE_ISA
