#include "dynamics/solver/tile_batches.hpp"

#include <algorithm>
#include <array>

#include "dynamics/solver/batch_filler.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::size_t run_count = 2 * batch_kind_count;  // The closed group's, then the open one's.
constexpr std::size_t bin_count = run_count * colour_count;

class ContactBatcher {
 public:
  ContactBatcher(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch)
      : first_(context.tiles.begin(tile)),
        size_(context.tiles.end(tile) - first_),
        contacts_(context.lists[tile].contacts),
        scratch_(scratch) {
    for (BatchRun& run : runs_) run.is_reported = context.step.report_contacts;
  }

  /// Puts each contact in a bin for its group, kind and colour. Kinds are coloured separately: one thread works through
  /// them in turn, so only the lanes of a batch need to be independent.
  void colour_contacts() {
    constexpr std::size_t row = 8;
    static_assert(batch_kind_count <= row);
    scratch_.colours.resize(scratch_.members.size() * row);
    ColourSet* const colours = scratch_.colours.data();
    for (const std::uint32_t member : scratch_.touched) std::fill_n(colours + member * row, row, 0);
    std::fill(colours + size_ * row, scratch_.colours.end(), 0);
    const PlanScratch::Member* const members = scratch_.members.data();
    for (PlanScratch::Inner& inner : scratch_.inner) {
      const std::size_t run = inner.bin + (members[inner.b].open ? batch_kind_count : 0);
      const std::uint32_t colour = take_colour(colours[inner.a * row + inner.bin], colours[inner.b * row + inner.bin]);
      inner.bin = static_cast<std::uint16_t>(run * colour_count + colour);
      if ((inner.flags & BatchRun::extra_flags) != 0) runs_[run].flags |= inner.flags;
    }
    // In the loop above, the loads for each contact would wait for the address of the last one's count.
    for (const PlanScratch::Inner& inner : scratch_.inner) ++bin_sizes_[inner.bin];
  }

  void allocate_batches(Arena& arena, Group& closed, Group& open) {
    std::array<std::size_t, 2> bytes{};
    for (std::size_t run = 0; run < run_count; ++run) {
      runs_[run].kind = static_cast<BatchKind>(run % batch_kind_count);
      for_each_bin(run, [&](std::size_t, std::uint32_t batches) { runs_[run].count += batches; });
      bytes[run / batch_kind_count] += bytes_for(runs_[run]);
    }
    scratch_.batches.clear();
    std::array<std::byte*, 2> memory{scratch_.batches.extend(bytes[0]).data(),
                                     arena.allocate<std::byte>(bytes[1]).data()};
    for (std::size_t run = 0; run < run_count; ++run) {
      runs_[run].batches = memory[run / batch_kind_count];
      memory[run / batch_kind_count] += bytes_for(runs_[run]);
      Group& group = run < batch_kind_count ? closed : open;
      group.runs[run % batch_kind_count] = runs_[run];
      group.flags |= runs_[run].flags;
    }
  }

  void link_batches() {
    std::array<BatchFiller, bin_count> fillers;
    for (std::size_t run = 0; run < run_count; ++run) {
      if (runs_[run].count == 0) continue;
      std::uint8_t* const independent = independent_batches(runs_[run]);
      std::uint32_t first_batch = 0;
      for_each_bin(run, [&](std::size_t bin, std::uint32_t batches) {
        note_colour(independent + first_batch, batches, bin % colour_count);
        fillers[bin] = BatchFiller(runs_[run], first_batch, bin % colour_count);
        first_batch += batches;
      });
    }
    for (const PlanScratch::Inner& inner : scratch_.inner) {
      fillers[inner.bin].add({solver_body(inner.a), solver_body(inner.b), &contacts_[inner.contact]});
    }
    for (std::size_t run = 0; run < run_count; ++run) {
      for_each_bin(run, [&](std::size_t bin, std::uint32_t) { fillers[bin].finish(); });
    }
  }

 private:
  [[nodiscard]] std::uint32_t solver_body(std::uint32_t member) const {
    return member < size_ ? first_ + member : scratch_.proxies[member - size_].body;
  }

  /// Calls visit(bin, the batches that it needs) for a run's bins. Greedy colouring leaves none empty before the last.
  template <class Visit>
  void for_each_bin(std::size_t run, const Visit& visit) const {
    for (std::uint32_t colour = 0; colour < colour_count && bin_sizes_[run * colour_count + colour] != 0; ++colour) {
      visit(run * colour_count + colour, batches_for(bin_sizes_[run * colour_count + colour], colour));
    }
  }

  BodyIndex first_;
  std::uint32_t size_;
  std::span<Contact> contacts_;
  PlanScratch& scratch_;
  std::array<BatchRun, run_count> runs_{};
  std::array<std::uint32_t, bin_count> bin_sizes_{};
};

}  // namespace

void batch_contacts(const SolverContext& context, std::uint32_t tile, PlanScratch& scratch, Arena& arena, Group& closed,
                    Group& open) {
  ContactBatcher batcher(context, tile, scratch);
  batcher.colour_contacts();
  batcher.allocate_batches(arena, closed, open);
  batcher.link_batches();
}

}  // namespace scree::SCREE_ISA
