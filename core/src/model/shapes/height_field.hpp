// Makes, reads and edits the shapes that are height fields. Each call throws Error("field: cause") for bad input.
#pragma once

#include <optional>

#include "model/shapes/solid.hpp"

namespace scree {

/// Unlike a new field, one that was saved may have been edited until it is all holes.
SharedSolid solid_of_saved(const HeightField& field, Memory* memory);
/// The solid must be a height field.
HeightField definition_of_field(const Solid& field);

/// A rectangle of samples, cut down to the part that is in the field.
HeightPatch read_heights(const Solid& field, HeightPatch rectangle);

struct EditedField {
  SharedSolid solid;
  Bounds changed;  ///< holds the triangles that differ, as they were and as they are
};

/// Gives nothing if the field already has the patch's heights.
std::optional<EditedField> with_heights(const Solid& field, const HeightPatch& patch, Memory* memory);

}  // namespace scree
