// Continuous collision: after the step, the few bodies that moved far are cast along their paths.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/continuous/bullet_trails.hpp"
#include "collision/continuous/impact_solver.hpp"
#include "model/bodies/query_trees.hpp"
#include "model/joints/joint_store.hpp"
#include "parallel/team.hpp"

namespace scree {

struct CastInputs {
  Bodies& bodies;
  const ShapeTable& shapes;
  const JointStore& joints;
  RestingBodies& resting;
  QueryTrees* index;  ///< null in a part of a step, which has only its own dynamic bodies
  const StepParameters& step;
  const BulletTrails& trails;
};

/// One thread's working memory.
struct CastScratch {
  explicit CastScratch(Memory* memory) : caster(memory), solver(memory) {}

  Caster caster;
  ImpactSolver solver;

  /// The first impact of a fast body on another that the filters and the contact hook let take place.
  TimeOfImpact cast(const CastInputs& in, const FastBody& fast_body, const Path& path_of_other, const Image& image) {
    const Path other = path_of_other.in(image);
    const bool has_hook = in.step.contact_hook != nullptr && is_hooked(in.bodies, fast_body.path.index, other.index);
    caster.forget_passed();
    for (;;) {
      TimeOfImpact hit{.time = in.step.dt};
      caster.find_time_of_impact(in.bodies, in.shapes, in.resting.statics(), in.step.tolerances, fast_body, other, hit);
      hit.image = image;
      if (hit.other == none || !has_hook ||
          solver.hook_keeps({in.bodies, in.shapes}, in.resting.statics(), in.step, hit, fast_body.path, other))
        return hit;
      caster.pass_through(hit);
    }
  }

  void reserve_like(const CastScratch& other) {
    reserve_fields_like(*this, other, &CastScratch::caster, &CastScratch::solver);
  }
};

/// A dynamic body that has been struck in this round.
struct StruckBody {
  Path searched;           ///< its path when the round began
  bool is_recast = false;  ///< whether its own next impact has been sought since
};

/// Working memory, and the last step's impacts.
struct CastState {
  CastState(std::size_t workers, Memory* memory)
      : fast_bodies(memory),
        hits(memory),
        active(memory),
        due(memory),
        postponed(memory),
        fast_body_at(memory),
        struck(memory),
        moving(memory),
        ricochets{BoundsTree(memory), BoundsTree(memory)},
        scratch(memory),
        impacts(memory),
        waypoints(memory) {
    scratch.reserve(workers);
    while (scratch.size() < workers) scratch.emplace_back(memory);
  }

  Buffer<FastBody> fast_bodies;
  Buffer<TimeOfImpact> hits;            ///< by fast body
  Buffer<std::uint32_t> active;         ///< the fast bodies whose paths are yet to be cast
  Buffer<std::uint32_t> due;            ///< those whose impacts are being resolved
  Buffer<std::uint32_t> postponed;      ///< those whose impacts wait for a later round
  Buffer<std::uint32_t> fast_body_at;   ///< by body index, if there is a bullet
  Buffer<StruckBody> struck;            ///< by fast body, likewise
  BoundsTree moving;                    ///< kinematic bodies, and fast ones if there is a bullet
  std::array<BoundsTree, 2> ricochets;  ///< how far those of this round can reach: of other bodies, and of bullets
  std::pmr::vector<CastScratch> scratch;
  Buffer<Impact> impacts;      ///< if contacts are reported
  Buffer<Waypoint> waypoints;  ///< where impacts changed the paths, if there are sensors or bullets
};

/// Resolves each fast body's impacts, earliest first. If memory runs out, the fast bodies go back to where they started
/// the step. So they do if a user's function throws, and that exception is passed on. Returns whether any body
/// is `held_back`.
bool cast_fast_bodies(const CastInputs& in, FastMotions& fast_motions, CastState& state, Team& team);

}  // namespace scree
