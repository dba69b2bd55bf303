// What the files that implement `World` share.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "math/checks.hpp"
#include "scree/error.hpp"
#include "step/simulation.hpp"
#include "world/body_editor.hpp"

namespace scree {

struct World::Data : Simulation {
  using Simulation::Simulation;

  [[nodiscard]] Row row_of(BodyId body) const { return check::body(bodies, body); }

  BodyEditor editor() { return {bodies, shapes, resting, step_number}; }

  /// Checks the handle, and makes sure that editing its body cannot fail.
  BodyEditor editor_for(BodyId body) {
    editor().reserve(0, bodies.traits[row_of(body)].has(Traits::Static) ? 1 : 0);
    return editor();
  }
};

/// Calls check_one(i) for each element of a bulk call, and says which element an error is about.
template <class Check>
void check_each(const char* list, std::size_t count, const Check& check_one) {
  std::size_t i = 0;
  try {
    for (; i < count; ++i) check_one(i);
  } catch (const Error& error) {
    throw Error(std::string(list) + "[" + std::to_string(i) + "]." + error.what());
  }
}

/// For a bulk call that takes a value for each body.
inline void check_same_count(const char* list, std::size_t values, std::size_t bodies) {
  if (values == bodies) return;
  check::fail(list, "has " + std::to_string(values) + " elements for " + std::to_string(bodies) + " bodies");
}

}  // namespace scree
