#include "collision/narrowphase/neighbours.hpp"

#include <algorithm>

#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "model/bodies/images.hpp"

namespace scree {
namespace {

const ShapeRecord& shape_of(const BodyParts& parts, BodyIndex body) {
  return parts.shapes.records()[parts.bodies.poses[body].shape];
}

geometry::Frame frame_of_body(const Bodies& bodies, BodyIndex body) {
  return geometry::Frame::at(bodies.poses[body].origin, bodies.poses[body].orientation);
}

}  // namespace

void find_static_pieces(const BodyParts& parts, const BoundsTree& statics, const PieceSearch& search,
                        Buffer<geometry::PlacedPiece>& found) {
  const Bodies& bodies = parts.bodies;
  const BodyIndex rider = search.rider.body;
  const Position half = Position{1, 1, 1} * search.radius;
  found.clear();
  std::uint64_t images = 0;
  const auto consider = [&](Slot slot, const Image& image) {
    const BodyIndex body = bodies.slots[slot].index;
    if (image.is_shifted && !has_images(bodies, body)) return;
    // The hook may drop the contacts with a neighbour, which then hides nothing.
    if (!bodies.may_collide(rider, body) ||
        (is_hooked(bodies, rider, body) && !is_hooked(bodies, rider, search.ground)))
      return;
    geometry::Frame frame = frame_of_body(bodies, body);
    frame.origin = image.place(frame.origin);
    const baseline::SweptBox box{frame.local(search.centre), half, unrotate(frame.axes, search.travel)};
    baseline::for_each_part_in(shape_of(parts, body), box, [&](std::uint32_t index) {
      const Part& part = shape_of(parts, body).parts[index];
      if (part.kind > PartKind::Box || !parts.collide(search.rider, {body, index})) return;
      found.push_back(
          {&part, frame.place(geometry::frame_of(part)), std::uint64_t{slot} << 32U | images << 16U | index});
    });
  };
  const auto walk = [&](const Image& image) {
    baseline::walk_in_order(statics, baseline::Beam(search.centre - image.shift, half, search.travel), 1,
                            [&](Slot slot) { consider(slot, image); });
    ++images;
  };
  bodies.space.is_on()
      ? bodies.space.for_each_image_along({search.centre, half}, search.travel, 1, centred_box_of(statics), walk)
      : walk({});
  std::ranges::sort(found, {}, &geometry::PlacedPiece::order);
}

void find_neighbours(const BodyParts& parts, const BoundsTree& statics, const MeshMeeting& meeting,
                     const geometry::MeshMotion& motion, Buffer<geometry::PlacedPiece>& found) {
  found.clear();
  if (!parts.bodies.traits[meeting.ground].has(Traits::Static)) return;
  const MeshFeatures& features = *meeting.mesh.mesh->features;
  const geometry::Frame ground = frame_of_body(parts.bodies, meeting.ground);
  const geometry::Frame piece = ground.place(geometry::frame_of(meeting.piece));
  find_static_pieces(
      parts, statics,
      {.rider = {meeting.rider, static_cast<std::uint32_t>(&meeting.mesh - shape_of(parts, meeting.rider).parts)},
       .ground = meeting.ground,
       .centre = ground.place(motion.frame.place(geometry::widen(features.centre))),
       .radius = features.radius + motion.margin + 4 * motion.slop,
       .travel = rotate(ground.axes, geometry::widen(motion.displacement * geometry::cast_steps))},
      found);
  found.erase_if([&](const geometry::PlacedPiece& other) {
    return other.part == &meeting.piece && other.frame.origin == piece.origin;
  });
  for (geometry::PlacedPiece& other : found) other.frame = piece.local(other.frame);
}

}  // namespace scree
