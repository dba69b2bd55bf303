#include "model/bodies/periodic_checks.hpp"

#include <cmath>
#include <string>

#include "collision/broadphase/axes.hpp"
#include "model/schema/checks.hpp"
#include "model/schema/periodic.hpp"

namespace scree::check {
namespace {

std::string axis_name(std::size_t axis) { return {"xyz"[axis]}; }

void box_along(const PeriodicBox& box, std::size_t axis) {
  const double low = component(box.min, axis);
  const double side = component(box.max, axis) - low;
  const std::string name = axis_name(axis);
  not_negative("pressure", component(box.pressure, axis));
  if (component(box.axes, axis)) {
    // Within these, a position still tells the parts of the box apart.
    if (!(side >= 1e-9 && side >= std::abs(low) * 1e-9))
      fail("max", "must be above min along " + name + ", which is periodic, but the side is " + text_of(side) + " m");
    return;
  }
  if (side < 0) fail("max", "must not be below min along " + name);
  if (side == 0 && box.pressure != Vec3{})
    fail("max", "must be above min along " + name + " too, since a pressure needs the box's volume");
  if (component(box.pressure, axis) != 0) fail("pressure", "must be 0 along " + name + ", which is not periodic");
  if (component(box.strain_rate, axis) != 0) fail("strain_rate", "must be 0 along " + name + ", which is not periodic");
}

}  // namespace

void periodic(const PeriodicBox& box) {
  schema::checked(box);
  if (box.axes == Vector3<bool>{}) fail("axes", "must name at least one axis");
  for (const std::size_t axis : axes) box_along(box, axis);
  if (box.flow_axis == box.gradient_axis) fail("gradient_axis", "must not be the flow axis");
  for (const int number : {box.flow_axis, box.gradient_axis}) {
    const auto axis = static_cast<std::size_t>(number);
    if ((box.shear_rate != 0 || box.shear_offset != 0) && !component(box.axes, axis)) {
      fail(box.shear_rate != 0 ? "shear_rate" : "shear_offset",
           "needs its flow and gradient axes to be periodic, and " + axis_name(axis) + " is not");
    }
  }
}

void fits(const PeriodicSpace& space, const Solid& shape, Motion motion, const AxisLocks& locks,
          const Quat& orientation) {
  if (!space.is_on()) return;
  const double diameter = 2.0 * shape.shape.properties.bounding_radius;
  const bool can_turn = locks.angular != Vector3<bool>{true, true, true};
  if (motion == Motion::Dynamic && can_turn && diameter >= space.shortest_side()) {
    fail("shape",
         "is " + text_of(static_cast<float>(diameter)) +
             " m across, so it could touch its own image in a periodic box with a side of " +
             text_of(space.shortest_side()) +
             " m; a lid that spans the box needs its rotation locked on all three axes",
         ErrorCode::Unsuitable);
  }
  const Part& part = shape.shape.parts[0];
  if (part.kind != PartKind::Plane) return;
  const Vec3 normal = basis_of(normalized(orientation) * part.orientation).y;
  for (const std::size_t axis : axes) {
    if (component(space.box().axes, axis) && std::abs(component(normal, axis)) > 1e-5F) {
      fail("shape", "a plane must lie along each periodic axis, but this one crosses " + axis_name(axis),
           ErrorCode::Unsuitable);
    }
  }
}

}  // namespace scree::check
