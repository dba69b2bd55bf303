// Gathers a file's timeline. What it names may come later in the file, and is looked up only by `move_into`.
#pragma once

#include <vector>

#include "scene/name_finder.hpp"
#include "scene/shape_reader.hpp"

namespace scree::tools {

/// The keys of a body that no `BodyDefinition` holds, if it has any.
std::optional<BodyChange> read_equipment(const JsonValue& body);

class TimelineReader {
 public:
  /// Takes an item of "timeline".
  void add(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials);
  /// `shape_ids` is what `ShapeReader::move_into` gave.
  void complete_bodies(std::span<const ShapeId> shape_ids, const MaterialReader& materials);
  /// Whether the scene already has every body that is named, but for those that the timeline adds.
  [[nodiscard]] bool keep_within(const Scene& scene) const;
  /// For a scene that has all of its bodies and joints.
  void move_into(Scene& scene);

 private:
  struct Written {
    Change change;
    Reference target;
  };

  std::vector<Written> written_;
};

}  // namespace scree::tools
