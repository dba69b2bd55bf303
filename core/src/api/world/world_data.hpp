// What the files that implement `World` share.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "api/world/shape_memory.hpp"
#include "base/math/checks.hpp"
#include "parallel/float_mode.hpp"
#include "scree/error.hpp"
#include "step/body_editor.hpp"
#include "step/in_own_memory.hpp"
#include "step/simulation.hpp"
#include "step/waking.hpp"

namespace scree {

struct World::Data : Simulation, InOwnMemory<Data> {
  using Simulation::Simulation;

  bool is_tracing = false;

  [[nodiscard]] BodyIndex index_of(BodyId body) const { return check::body(bodies, body); }
  [[nodiscard]] Slot slot_of(BodyId body) const { return bodies.poses[index_of(body)].slot; }

  [[nodiscard]] const Solid& shape_of(BodyId body) const { return shapes[bodies.poses[index_of(body)].shape]; }

  template <class... Definition>
  ShapeId add_shape(const Definition&... definition) {
    const FloatGuard guard;
    return shapes.add(solid_of(definition..., shape_memory(settings.memory)));
  }

  BodyEditor editor() { return BodyEditor(*this); }

  /// Checks the handle, and makes sure that editing its body cannot fail.
  BodyEditor editor_for(BodyId body) {
    editor().reserve(0, bodies.traits[index_of(body)].has(Traits::Static) ? 1 : 0);
    return editor();
  }

  /// As they were when `set_heights` last looked for them. It affects only speed.
  Buffer<Slot> bodies_with_triangles{settings.memory};
  MaterialsAtRest materials_at_rest{settings.memory};
};

}  // namespace scree
