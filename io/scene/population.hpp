// The parts of a scene file that stand for many bodies. They are carried out once all shapes and materials are known.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scene/body_table.hpp"
#include "scene/fill.hpp"
#include "scene/mix.hpp"

namespace scree::tools {

struct WrittenFill {
  Fill fill;  ///< without its mix
  WrittenMix mix;
};

struct WrittenEmitter {
  Emitter emitter;  ///< without its mix
  WrittenMix mix;
  std::optional<double> mass_rate;  ///< kg/s, in place of the emitter's rate
};

struct Population {
  std::vector<BodyTable> tables;
  std::vector<WrittenFill> fills;
  std::vector<WrittenEmitter> emitters;
  Slice slice;  ///< of the fills
};

/// Adds the tables' bodies, then the fills', and then the emitters. `shape_ids` is what `ShapeReader::move_into` gave.
void populate(Scene& scene, Population population, std::span<const ShapeId> shape_ids, const ShapesByName& shapes,
              const MaterialReader& materials);

}  // namespace scree::tools
