#include "dynamics/solver/joints/backstop.hpp"
#include "dynamics/contacts/contact_image.hpp"

#include <algorithm>
#include <memory>

namespace scree {
namespace {

constexpr Drive released_drive{};
constexpr Drive engaged_drive{.low = 0};

/// A point of a manifold, as the bodies now stand.
struct TouchPoint {
  Position on_core;  ///< of B
  Vec3d normal;      ///< from A to B
  double separation = 0;

  TouchPoint(const Manifold& manifold, std::size_t index, const Pose& a, const Pose& b) {
    const Manifold::Point& point = index == 0 ? manifold.first : WideManifold::of(manifold).others[index - 1];
    on_core = b.origin + vector_cast<double>(rotate(b.orientation, unrotate(manifold.rotation, point.position)));
    normal = vector_cast<double>(rotate(a.orientation, manifold.normal));
    const Position found_at = a.origin + vector_cast<double>(rotate(a.orientation, manifold.offset + point.position));
    separation = point.separation + dot(normal, on_core - found_at);
  }
};

}  // namespace

Backstop::Backstop(const Contact& contact, std::size_t point, ArticulatedBody& link, std::uint32_t piece,
                   double whole_mass, bool may_lift, ArticulatedAxis& axis, const SolverContext& context)
    : contact_(contact), point_(point), link_(link), axis_(*std::construct_at(&axis, AxisLaw(released_drive, 0))) {
  const Manifold& manifold = context.manifold_of(contact);
  const bool link_is_b = contact.has(Contact::FixedA);
  const Image image = image_of(context.bodies, contact, &manifold);
  const TouchPoint touch(manifold, point,
                         pose_in(link_is_b ? image.opposite() : Image{}, context.bodies.poses[contact.a]),
                         pose_in(link_is_b ? Image{} : image, context.bodies.poses[contact.b]));
  const Pose& pose = context.bodies.poses[link_is_b ? contact.b : contact.a];
  // The point is fixed in the link, so it is never below the link's lowest point, and cannot stop a rolling link
  // wrongly.
  const Position place =
      link_is_b ? touch.on_core : touch.on_core - touch.normal * (manifold.radius + touch.separation);
  normal_ = link_is_b ? touch.normal : -touch.normal;
  local_arm_ = unrotate(link.pose.orientation, place - link.centre);
  thickness_ = 2 * context.shapes.records()[pose.shape].inner_radius;
  const double sag = contact.compression * context.step.steady_substep * context.step.steady_substep;
  stray_ = std::min(-touch.separation - sag - thickness_ / 500, thickness_ / 10);
  const double depth = thickness_ / 4;
  // A link that has sunk past its backstop is lifted out a little at a time, unless joints may be holding it there.
  const double most_lift = may_lift ? 0.02 * pose.bounding_radius : 0;
  offset_ = std::max(touch.separation + depth, -most_lift) - height_at(link.pose);

  axis.bodies = {&link, &link};
  axis.pieces = {none, piece};
  axis.weighing = ArticulatedAxis::Weighing::Free;
  axis.size = std::min<double>(pose.bounding_radius, depth);
  this->place();
  // It yields a little, so that redundant points share their load, and what is driven into it gets a finite force.
  const double own_response = dot(link.response(axis.jacobian[1]), axis.jacobian[1]);
  axis.elasticity.compliance = std::max(1e-6 / whole_mass, 1e-12 * own_response);
}

double Backstop::height_at(const BodyPose& pose) const {
  return offset_ + dot(normal_, pose.shift + rotate(pose.orientation, local_arm_));
}

void Backstop::place() const {
  axis_.position = axis_.next_position = height_at(link_.pose);
  axis_.jacobian[1] = {normal_, link_.scaled(cross(rotate(link_.pose.orientation, local_arm_), normal_))};
}

void Backstop::engage(double substep) const {
  axis_.law = AxisLaw(engaged_drive, 0);
  axis_.law.start(axis_.position, substep, axis_.elasticity);
}

void Backstop::release() const { axis_.law = AxisLaw(released_drive, 0); }

void Backstop::report(const SolverContext& context) const {
  if (context.step.report_contacts && !contact_.has(Contact::Refined))
    context.accumulated_of(contact_).normal[point_] += static_cast<float>(axis_.impulse);
}

}  // namespace scree
