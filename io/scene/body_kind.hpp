#pragma once

#include "scene/random.hpp"
#include "scene/region.hpp"
#include "scree/body.hpp"

namespace scree::tools {

/// One kind of body in a fill or an emitter.
struct BodyKind {
  BodyDefinition body;  ///< all but its position
  double weight = 1;    ///< its share of the count, relative to the other kinds
  bool random_orientation = false;
  float velocity_spread = 0;          ///< m/s: the radius of a ball from which a further velocity is drawn
  float angular_velocity_spread = 0;  ///< rad/s: likewise

  /// A body of this kind whose `room`, a box relative to its frame's origin, lies somewhere in a cell.
  [[nodiscard]] BodyDefinition draw(const Region& room, const Position& cell_centre, const Position& cell_size,
                                    Random& random) const {
    const auto scattered = [&](const Vec3& mean, float spread) {
      return spread > 0 ? mean + vector_cast<float>(random.in_ball() * double{spread}) : mean;
    };
    BodyDefinition drawn = body;
    if (random_orientation) drawn.orientation = random.orientation();
    drawn.position = cell_centre + random.in_box(highest(cell_size - room.size(), {}) * 0.5) - offset(room, drawn);
    drawn.velocity = scattered(body.velocity, velocity_spread);
    drawn.angular_velocity = scattered(body.angular_velocity, angular_velocity_spread);
    return drawn;
  }

  /// From a drawn body's origin to the centre of its room.
  [[nodiscard]] Position offset(const Region& room, const BodyDefinition& drawn) const {
    if (!random_orientation) return room.centre();
    return vector_cast<double>(rotate(drawn.orientation, vector_cast<float>(room.centre())));
  }
};

}  // namespace scree::tools
