#include "collision/narrowphase/neighbours.hpp"

#include <algorithm>

#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "model/bodies/images.hpp"

namespace scree {

void find_neighbours(const BodyParts& parts, const BoundsTree& statics, const MeshMeeting& meeting,
                     const geometry::MeshMotion& motion, Buffer<geometry::PlacedPiece>& found) {
  using geometry::Frame;
  const Bodies& bodies = parts.bodies;
  found.clear();
  if (!bodies.traits[meeting.ground].has(Traits::Static)) return;
  const auto shape_of = [&](BodyIndex body) -> const ShapeRecord& {
    return parts.shapes.records()[bodies.poses[body].shape];
  };
  const auto frame_of_body = [&](BodyIndex body) {
    return Frame::at(bodies.poses[body].origin, bodies.poses[body].orientation);
  };
  const MeshFeatures& features = *meeting.mesh.mesh->features;
  const BodyPart own{meeting.rider, static_cast<std::uint32_t>(&meeting.mesh - shape_of(meeting.rider).parts)};
  const Frame ground = frame_of_body(meeting.ground);
  const Frame piece = ground.place(geometry::frame_of(meeting.piece));
  const Position centre = ground.place(motion.frame.place(geometry::widen(features.centre)));
  const Position travel = rotate(ground.axes, geometry::widen(motion.displacement * geometry::cast_steps));
  const Position half = Position{1, 1, 1} * double{features.radius + motion.margin + 4 * motion.slop};

  std::uint64_t images = 0;
  const auto consider = [&](Slot slot, const Image& image) {
    const BodyIndex body = bodies.slots[slot].index;
    if (image.is_shifted && !has_images(bodies, body)) return;
    // The hook may drop the contacts with a neighbour, which then hides nothing.
    if (!bodies.may_collide(meeting.rider, body) ||
        (is_hooked(bodies, meeting.rider, body) && !is_hooked(bodies, meeting.rider, meeting.ground)))
      return;
    Frame frame = frame_of_body(body);
    frame.origin = image.place(frame.origin);
    const baseline::SweptBox box{frame.local(centre), half, unrotate(frame.axes, travel)};
    baseline::for_each_part_in(shape_of(body), box, [&](std::uint32_t index) {
      const Part& part = shape_of(body).parts[index];
      if (part.kind > PartKind::Box || (body == meeting.ground && &part == &meeting.piece && !image.is_shifted) ||
          !parts.collide(own, {body, index}))
        return;
      found.push_back({&part, piece.local(frame.place(geometry::frame_of(part))),
                       std::uint64_t{slot} << 32U | images << 16U | index});
    });
  };
  const auto walk = [&](const Image& image) {
    baseline::walk_in_order(statics, baseline::Beam(centre - image.shift, half, travel), 1,
                            [&](Slot slot) { consider(slot, image); });
    ++images;
  };
  bodies.space.is_on() ? bodies.space.for_each_image_along({centre, half}, travel, 1, centred_box_of(statics), walk)
                       : walk({});
  std::ranges::sort(found, {}, &geometry::PlacedPiece::order);
}

}  // namespace scree
