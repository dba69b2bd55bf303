// What refinement did in a step, for `StepProfile` and for drawing. Nothing here affects the simulation.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dynamics/refinement/verdicts.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/shapes/shape_table.hpp"
#include "scree/profile.hpp"

namespace scree {

/// A body may be solved in many parts of a step, and at several levels. It is counted once, at the deepest.
class Census {
 public:
  Census(SlabPool& pool, Memory* memory)
      : islands_(pool, memory),
        uncapped_(islands_, pool, memory),
        entries_(memory),
        held_back_(memory),
        held_back_islands_(memory) {}

  void start_step();
  /// The awake dynamic bodies are about to be stepped at this level.
  void note_level(const Bodies& bodies, const StepParameters& step, std::size_t level, Team& team);
  /// Records the bodies that have just been solved and will not be refined.
  void note_solved(const ShapeTable& shapes, const SolverState& solver, const Verdicts& verdicts,
                   const StepParameters& step, const Bodies& bodies, Team& team);
  /// Finds the islands that would have been refined but for the cap on the level.
  void note_held_back(const Verdicts::Inputs& in, const Bodies& bodies, Team& team);
  /// `verdicts` are those of the full step, whose islands are the ones that are counted.
  void end_step(Verdicts& verdicts, const Bodies& bodies, StepProfile& profile);

  /// In the last step.
  [[nodiscard]] std::size_t level_of(BodyId body) const {
    if (body.index >= entries_.size()) return 0;
    const Entry& entry = entries_[body.index];
    return entry.step == step_ && entry.generation == static_cast<std::uint16_t>(body.generation) ? entry.level : 0;
  }

 private:
  using ByLevel = decltype(StepProfile::bodies_by_level);

  struct Entry {
    std::uint16_t generation = 0;  ///< its low bits
    std::uint8_t step = 0;         ///< the entry is blank in any other
    std::uint8_t level : 7 = 0;
    bool is_held_back : 1 = false;
  };

  Entry& entry_of(const Bodies& bodies, BodyIndex index);

  Islands islands_;
  Verdicts uncapped_;      ///< what the verdicts would be if any island could be refined
  Buffer<Entry> entries_;  ///< by slot; empty until some body is refined or held back
  Buffer<Slot> held_back_;
  Buffer<BodyIndex> held_back_islands_;
  std::uint8_t step_ = 0;      ///< the entries are cleared each time it wraps
  ByLevel bodies_reaching_{};  ///< how many have come to each level after 0, or to a deeper one
  std::size_t dynamic_bodies_ = 0;
  float deepest_overlap_ = 0;
};

}  // namespace scree
