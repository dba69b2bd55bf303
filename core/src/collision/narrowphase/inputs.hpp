#pragma once

#include "dynamics/contacts/contact_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

struct AwakeImages;

/// What the narrow phase reads.
struct NarrowInputs {
  const Bodies& bodies;
  const ShapeTable& shapes;
  const ContactStore& contacts;
  const StepParameters& step;
  bool reordered;                       ///< whether bodies have changed index since `contacts` were found
  bool afresh = false;                  ///< whether to ignore the last step's contacts
  const AwakeImages* images = nullptr;  ///< needed only for the awake pairs of periodic space

  [[nodiscard]] const ShapeRecord& shape_of(BodyIndex index) const {
    return shapes.records()[bodies.poses[index].shape];
  }
  /// Whether the body is a height field whose heights have changed since last step's contacts were found.
  [[nodiscard]] bool is_edited(BodyIndex index) const { return bodies.surfaces[index].reshaped_at == ~step.number; }
  /// Whether last step's contacts between two bodies are of no use, as when they were for other shapes.
  [[nodiscard]] bool is_new_pair(BodyIndex a, BodyIndex b) const {
    return afresh || (bodies.reshaped &&
                      (bodies.surfaces[a].reshaped_at == step.number || bodies.surfaces[b].reshaped_at == step.number));
  }
};

}  // namespace scree
