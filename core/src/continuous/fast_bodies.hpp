#pragma once

#include <vector>

#include "bodies/departures.hpp"
#include "continuous/impact.hpp"
#include "parallel/team.hpp"
#include "query/body_index.hpp"
#include "step/parameters.hpp"

namespace scree {

struct SweepInputs {
  Bodies& bodies;
  const ShapeTable& shapes;
  RestingBodies& resting;
  BodyIndex& index;
  const StepParameters& step;
};

struct FastBodies {
  struct Scratch {
    void reserve_like(const Scratch&) {}
  };
  FastBodies(std::size_t workers, Memory* memory) : scratch(workers), impacts(memory) {}
  std::vector<Scratch> scratch;
  Buffer<Impact> impacts;
};

inline void sweep_fast_bodies(const SweepInputs&, Departures&, FastBodies&, Team&) {}

}  // namespace scree
