#include "character/surroundings.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "collision/geometry/pieces.hpp"
#include "collision/geometry/separation.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "model/bodies/images.hpp"
#include "model/bodies/world_inertia.hpp"
#include "simd/trigonometry.hpp"

namespace scree::character {
namespace {

using baseline::Beam;
using geometry::Convex;
using geometry::endless;
using geometry::Frame;
using geometry::widen;

Convex placed(const Frame& frame, Convex solid) {
  solid.frame = frame.place(solid.frame);
  for (Vector& corner : solid.corners) corner = rotate(frame.axes, corner);
  return solid;
}

Basis<double> turn_by(const Vector& angles) {
  const double angle = length(angles);
  const baseline::SineCosine half = baseline::sine_cosine(static_cast<float>(angle / 2));
  const Vector axis = angles * (half.sine[0] / angle);
  return basis_of(normalized(Quaternion<double>{axis.x, axis.y, axis.z, half.cosine[0]}));
}

Vector all_ways(double size) { return {size, size, size}; }

}  // namespace

const Character* Crowd::owner_of(Slot slot) const {
  const auto member = std::ranges::lower_bound(members, slot, {}, &Member::slot);
  return member != members.end() && member->slot == slot ? &characters[member->index] : nullptr;
}

Figure::Figure(const CharacterSettings& chosen, const Tolerances& tolerances)
    : settings(chosen),
      up(normalized(widen(chosen.up))),
      part{.half_extents = {0, chosen.shape.half_height, 0},
           .radius = chosen.shape.radius,
           .bounding_radius = chosen.shape.half_height + chosen.shape.radius,
           .kind = PartKind::Capsule},
      size(tolerances.size(part.bounding_radius, part.bounding_radius)),
      touch(1e-4 * size),
      precision(1e-7 * size),
      least_speed(tolerances.least_speed(size)),
      resting_speed(tolerances.resting_speed(size)),
      bounce_speed(tolerances.bounce_speed(size)) {
  const Basis<double> about = geometry::axes_about(up);
  axes = {about.y, up, about.x};
  const baseline::SineCosine slope = baseline::sine_cosine(chosen.max_slope);
  // A slope of just the limit can be walked, however it was rounded.
  least_rise = std::max(slope.cosine[0] - 1e-6, 1e-6);
  gradient = std::min(slope.sine[0] / least_rise, 4.0);
}

Surroundings::Surroundings(const WorldView& view, const Crowd& crowd, const Character& character, const Figure& figure,
                           double dt, Memory* memory)
    : view_(view),
      crowd_(crowd),
      figure_(figure),
      own_body_(character.body),
      own_velocity_(character.controlled_velocity + character.physical_velocity),
      dt_(dt),
      neighbours_(memory),
      obstacles_(memory),
      touching_(memory) {}

bool Surroundings::collides_with(BodyIndex index) const {
  const Bodies& bodies = view_.bodies;
  const Slot slot = bodies.poses[index].slot;
  if (bodies.traits[index].has(Traits::Sensor)) return false;
  if (own_body_ != BodyId{} && (slot == own_body_.index || !bodies.filters.is_switched_on(slot, own_body_.index)))
    return false;
  return filters_allow(figure_.settings.filter, bodies.outer_filter(index));
}

Neighbour Surroundings::neighbour_for(BodyIndex index, const Image& image) const {
  const Pose pose = pose_in(image, view_.bodies.poses[index]);
  const Velocity& velocity = view_.bodies.velocities[index];
  if (const Character* other = crowd_.owner_of(pose.slot)) {
    const Image beside_body = view_.bodies.space.nearest(other->position - pose.origin);
    return {.slot = pose.slot,
            .index = index,
            .kind = Neighbour::Kind::Character,
            .inverse_mass = 1.0 / other->settings.mass,
            .centre = beside_body.place(other->position) - origin_,
            .velocity = widen(beside_body.carry(other->physical_velocity))};
  }
  const bool is_fixed = view_.bodies.traits[index].has(Traits::Fixed);
  Neighbour body{.slot = pose.slot,
                 .index = index,
                 .kind = is_fixed ? Neighbour::Kind::Fixed : Neighbour::Kind::Dynamic,
                 .turns = velocity.angular != Vec3{},
                 .inverse_mass = is_fixed ? 0 : velocity.inverse_mass,
                 .centre = pose.origin - origin_ + widen(rotate(pose.orientation, pose.centre)),
                 .velocity = widen(image.carry(velocity.linear)),
                 .image = image};
  if (body.turns) body.turn = turn_by(widen(velocity.angular) * dt_);
  return body;
}

double Surroundings::speed_nearby(const Neighbour& body) const {
  if (!body.turns) return length(body.velocity);
  const double arm = std::min<double>(view_.bodies.poses[body.index].bounding_radius,
                                      length(body.centre) + figure_.part.bounding_radius);
  return length(body.velocity) + length(widen(view_.bodies.velocities[body.index].angular)) * arm;
}

void Surroundings::gather(const Position& start, double speed) {
  const Bodies& bodies = view_.bodies;
  const CharacterSettings& settings = figure_.settings;
  origin_ = start;
  neighbours_.clear();
  obstacles_.clear();

  const double climb = std::max(settings.step_height, settings.snap_distance) + figure_.gradient * speed * dt_;
  const Vector own_size =
      abs(figure_.up) * (settings.shape.half_height + climb) + all_ways(1.125 * settings.shape.radius + figure_.touch);
  const auto look = [&](const BoundsTree& tree, double distance) {
    const Vector half = own_size + all_ways(distance);
    const auto walk = [&](const Image& image) {
      baseline::walk_in_order(tree, Beam(origin_ - image.shift, half), 0, [&](Slot slot) {
        const BodyIndex index = bodies.slots[slot].index;
        if (collides_with(index) && (!image.is_shifted || has_images(bodies, index)))
          neighbours_.push_back(neighbour_for(index, image));
      });
    };
    bodies.space.is_on() ? bodies.space.for_each_image_along({origin_, half}, {}, 0, centred_box_of(tree), walk)
                         : walk({});
  };
  const QueryTrees::Trees trees = view_.query_trees.trees();
  look(trees.awake, speed * dt_ + figure_.size);
  std::erase_if(neighbours_, [&](const Neighbour& body) {
    return length(body.centre) >
           bodies.poses[body.index].bounding_radius + length(own_size) + 3 * (speed + speed_nearby(body)) * dt_;
  });
  // A body that bounces the character off gives it up to twice its own speed.
  double fastest = 0;
  for (const Neighbour& body : neighbours_) fastest = std::max(fastest, speed_nearby(body));
  range_ = (speed + 2 * fastest) * dt_ + figure_.touch;
  look(trees.sleepers, range_);
  look(trees.statics, range_);

  std::ranges::sort(neighbours_, {}, [](const Neighbour& body) { return std::pair(body.slot, order_of(body.image)); });
  for (std::uint32_t i = 0; i < neighbours_.size(); ++i)
    add_pieces(i, own_size + all_ways(range_ + speed_nearby(neighbours_[i]) * dt_));
  std::ranges::sort(obstacles_, {},
                    [](const Obstacle& obstacle) { return std::pair(obstacle.neighbour, obstacle.piece); });
}

void Surroundings::add_pieces(std::uint32_t neighbour, const Vector& half_extents) {
  const Neighbour& body = neighbours_[neighbour];
  const Pose& pose = view_.bodies.poses[body.index];
  const Character* other = body.kind == Neighbour::Kind::Character ? crowd_.owner_of(body.slot) : nullptr;
  const Frame frame =
      Frame::at(other != nullptr ? body.centre : body.image.place(pose.origin) - origin_, pose.orientation);
  const auto& [x, y, z] = frame.axes;
  const Beam box(frame.local(Vector{}), unrotate(Basis<double>{abs(x), abs(y), abs(z)}, half_extents));
  baseline::for_each_piece(view_.shapes.records()[pose.shape], box, 0, [&](const Convex& piece, std::uint32_t number) {
    const BodyPart part = parts().of_piece(body.index, number);
    if (parts().is_sensor(part) || !filters_allow(figure_.settings.filter, parts().filter(part))) return;
    Obstacle obstacle{.solid = placed(frame, piece), .neighbour = neighbour, .piece = number, .drift = body.velocity};
    if (other != nullptr) obstacle.solid.radius = other->settings.shape.radius;
    const Vector& middle = obstacle.solid.frame.origin;
    const double half_height = figure_.settings.shape.half_height;
    obstacle.normal = figure_.up * std::clamp(dot(middle, figure_.up), -half_height, half_height) - middle;
    measure(obstacle, {}, body.turns ? std::numeric_limits<double>::max() : figure_.touch);
    if (body.turns) {
      // The piece only translates, but its speed along the normal is that of its nearest point.
      obstacle.drift = body.velocity_at(middle, dt_);
      obstacle.drift += obstacle.normal * dot(obstacle.normal, body.velocity_at(obstacle.point, dt_) - obstacle.drift);
    }
    if (hook_keeps(obstacle, part)) obstacles_.push_back(obstacle);
  });
}

// The answer holds for the whole move, as it does for a step's speculative contact.
bool Surroundings::hook_keeps(Obstacle& obstacle, const BodyPart& part) const {
  const Bodies& bodies = view_.bodies;
  if (view_.contact_hook == nullptr || !bodies.traits[part.body].has(Traits::Hooked)) return true;
  const double gap = measure(obstacle, {}, endless);
  const Slot slot = bodies.poses[part.body].slot;
  const Material material = parts().material(part);
  const Material mixed = bodies.overrides.mix(figure_.settings.material, material);
  PendingContact contact{.a = bodies.id_of(slot),
                         .b = own_body_,
                         .user_data_a = bodies.slots[slot].user_data,
                         .user_data_b = bodies.contains(own_body_) ? bodies.slots[own_body_.index].user_data : 0,
                         .child_a = parts().child(part),
                         .material_a = material.id,
                         .material_b = figure_.settings.material.id,
                         .point = origin_ + obstacle.point + obstacle.normal * gap,
                         .normal = geometry::narrow(obstacle.normal),
                         .separation = static_cast<float>(gap),
                         .velocity = own_velocity_ - geometry::narrow(obstacle.drift),
                         .friction = mixed.friction,
                         .restitution = mixed.restitution,
                         .rolling_friction = mixed.rolling_friction,
                         .surface_velocity = parts().belt(part.body)};
  call_hook(*view_.contact_hook, {&contact, 1});
  obstacle.hooked = {{contact.friction, contact.restitution, contact.rolling_friction}, -contact.surface_velocity};
  return contact.enabled;
}

double Surroundings::measure(Obstacle& obstacle, const Vector& position, double enough) const {
  const Convex capsule = figure_.at(position - obstacle.shift);
  const geometry::Separation gap =
      geometry::separation(obstacle.solid, capsule, figure_.precision, obstacle.normal, enough);
  obstacle.normal = gap.normal;
  obstacle.offset = dot(gap.normal, capsule.frame.origin) - gap.distance;
  obstacle.point = gap.surface_a(capsule);
  return gap.distance;
}

bool Surroundings::is_hidden(const Obstacle& obstacle, const Contacts& contacts) const {
  if (obstacle.solid.is(PartKind::Plane)) return false;
  return std::ranges::any_of(contacts, [&](const Contact& contact) {
    const Vector& normal = contact.normal;
    const double top =
        dot(normal, obstacle.solid.support(normal) + obstacle.shift - contact.point) + obstacle.solid.radius;
    const double gain = is_still_ ? 0 : dot(normal, velocity_of(obstacle) - velocity_of(contact)) * dt_;
    return top + std::max(gain, 0.0) <= figure_.touch;
  });
}

Contacts Surroundings::contacts_at(const Vector& position) {
  touching_.clear();
  for (std::uint32_t i = 0; i < obstacles_.size(); ++i) {
    Obstacle& obstacle = obstacles_[i];
    if (obstacle.least_gap(position) > figure_.touch) continue;
    const double gap = measure(obstacle, position, figure_.touch);
    if (gap > figure_.touch) continue;
    Contact contact{i, gap, obstacle.normal, obstacle.point + obstacle.shift};
    if (obstacle.solid.part == nullptr && gap < -figure_.part.radius) leave_by_face(contact, position);
    if (body_of(contact).kind == Neighbour::Kind::Character) part_twins(contact, position);
    touching_.push_back(contact);
  }
  std::ranges::sort(touching_, {}, [](const Contact& contact) { return std::pair(contact.gap, contact.obstacle); });
  Contacts contacts;
  for (Contact& contact : touching_) {
    if (is_hidden(obstacle_of(contact), contacts)) continue;
    if (body_of(contact).kind == Neighbour::Kind::Dynamic) centre_point(contact, position);
    contacts.add(contact);
  }
  find_footing(contacts, position);
  return contacts;
}

// The shortest way off one triangle that the capsule's axis goes through is sideways, and onto the next.
void Surroundings::leave_by_face(Contact& contact, const Vector& position) const {
  const Obstacle& obstacle = obstacle_of(contact);
  const auto& [a, b, c] = obstacle.solid.corners;
  const Convex capsule = figure_.at(position - obstacle.shift);
  Vector normal = normalized(cross(b - a, c - a));
  const Vector beside_centre = capsule.frame.origin + figure_.up * (figure_.part.radius / 2.0);
  if (dot(normal, beside_centre - obstacle.solid.frame.origin) < 0) normal = -normal;
  const geometry::Separation gap = geometry::separation_along(obstacle.solid, capsule, normal);
  contact = {contact.obstacle, gap.distance, normal, gap.surface_a(capsule) + obstacle.shift};
}

// Two characters on one axis have no normal of their own. Their handles give them opposite ones.
void Surroundings::part_twins(Contact& contact, const Vector& position) const {
  if (contact.gap > figure_.touch - figure_.part.radius - obstacle_of(contact).solid.radius) return;
  const Slot other = body_of(contact).slot;
  const double side = own_body_.index < other ? 1 : -1;
  const double slant = (own_body_.index + other) % 7 - 3.0;
  contact.normal = normalized(figure_.axes.x * slant + figure_.axes.z * 2.0) * side;
  contact.point = position + contact.normal * double{obstacle_of(contact).solid.radius};
}

// An upright face touches all along the capsule's side. Of those points, this takes the one least apt to tip the body.
void Surroundings::centre_point(Contact& contact, const Vector& position) const {
  if (std::abs(dot(contact.normal, figure_.up)) > 0.1) return;
  const Obstacle& obstacle = obstacle_of(contact);
  const Capsule& shape = figure_.settings.shape;
  const Vector from = position - obstacle.shift;
  const double height =
      std::clamp<double>(dot(body_of(contact).centre - from, figure_.up), -shape.half_height, shape.half_height);
  const Vector point = from + figure_.up * height - contact.normal * (shape.radius + contact.gap);
  if (geometry::separation(obstacle.solid, Convex::ball(point), figure_.touch, contact.normal).distance <
      shape.radius / 8)
    contact.point =
        point - contact.normal * dot(contact.normal, point + obstacle.shift - contact.point) + obstacle.shift;
}

void Surroundings::find_footing(Contacts& contacts, const Vector& position) const {
  for (Contact& contact : contacts) {
    if (figure_.can_walk_on(contact.normal)) contact.footing = contact.normal;
  }
  if (std::ranges::any_of(contacts, &Contact::is_ground)) return;
  for (Contact& contact : contacts) contact.footing = tread_beside(contact, position);
}

// An edge gives the capsule a steep normal even if the top is level. So a small sphere is cast just beyond it.
Vector Surroundings::tread_beside(const Contact& contact, const Vector& position) const {
  if (dot(contact.normal, figure_.up) < 0.01) return {};
  const double beyond = figure_.part.radius / 64.0;
  const double height = beyond * (1 + figure_.gradient);
  const Vector start = contact.point - normalized(figure_.level(contact.normal)) * beyond + figure_.up * height;
  geometry::Arrival first{.time = 2 * height};
  for (const Obstacle& obstacle : obstacles_) {
    if (obstacle.least_gap(position) > beyond + 2 * height) continue;
    const Convex bead = Convex::ball(start - obstacle.shift, beyond / 8);
    first = geometry::cast(obstacle.solid, bead, -figure_.up, first.time, figure_.precision).value_or(first);
  }
  return first.time > 0 && figure_.can_walk_on(first.at.normal) ? first.at.normal : Vector{};
}

double Surroundings::clear_part(const Vector& from, const Vector& path, const Contacts& contacts,
                                double seconds) const {
  double clear = 1;
  for (std::uint32_t i = 0; i < obstacles_.size(); ++i) {
    const Obstacle& obstacle = obstacles_[i];
    const Vector relative = path - velocity_of(obstacle) * seconds;
    const double closing = -dot(obstacle.normal, relative) * clear;
    if (obstacle.least_gap(from) > std::max(closing, 0.0)) continue;
    if (std::ranges::find(contacts, i, &Contact::obstacle) != contacts.end() || is_hidden(obstacle, contacts)) continue;
    const auto arrival =
        geometry::cast(obstacle.solid, figure_.at(from - obstacle.shift), relative, clear, 8 * figure_.precision);
    if (arrival && dot(arrival->at.normal, relative) < 0) clear = arrival->time;
  }
  return clear;
}

void Surroundings::let_pass(double seconds) {
  for (Obstacle& obstacle : obstacles_) obstacle.shift += velocity_of(obstacle) * seconds;
}

void Surroundings::stand_still(const Vector& position) {
  is_still_ = true;
  for (Obstacle& obstacle : obstacles_) {
    const Neighbour& body = neighbours_[obstacle.neighbour];
    if (body.kind == Neighbour::Kind::Character) {
      const double gap = measure(obstacle, position, endless);
      obstacle.shift += obstacle.normal * (std::max(gap, 0.0) / 2);
    } else if (body.kind == Neighbour::Kind::Fixed && body.turns) {
      obstacle.solid = placed({body.centre - rotate(body.turn, body.centre), body.turn}, obstacle.solid);
      obstacle.shift = body.velocity * dt_;
      measure(obstacle, position, figure_.touch);
    }
  }
}

Vector Surroundings::surface_velocity(const Contact& contact) const {
  const Neighbour& body = body_of(contact);
  const std::optional<ContactSurface>& hooked = obstacle_of(contact).hooked;
  const Vec3 belt = hooked ? -hooked->velocity : parts().belt(body.index);
  const Vector slide = body.velocity_at(body.centre + arm_of(contact), dt_) + widen(belt) + body.recoil;
  return slide + contact.normal * dot(contact.normal, velocity_of(contact) - slide);
}

Material Surroundings::material_of(const Contact& contact) const {
  return parts().material(parts().of_piece(body_of(contact).index, obstacle_of(contact).piece));
}

Material Surroundings::mixture_at(const Contact& contact) const {
  const std::optional<ContactSurface>& hooked = obstacle_of(contact).hooked;
  return hooked ? hooked->material : view_.bodies.overrides.mix(figure_.settings.material, material_of(contact));
}

Vector Surroundings::arm_of(const Contact& contact) const {
  return contact.point - obstacle_of(contact).shift - body_of(contact).centre;
}

double Surroundings::mass_ratio(const Contact& contact, const Vector& direction) const {
  const Neighbour& body = body_of(contact);
  if (body.kind != Neighbour::Kind::Dynamic) return figure_.settings.mass * body.inverse_mass;
  const Vec3 jacobian = geometry::narrow(cross(arm_of(contact), direction));
  const Vector freedom = widen(view_.bodies.traits[body.index].linear_freedom());
  return figure_.settings.mass * (body.inverse_mass * dot(direction, scale(freedom, direction)) +
                                  dot(jacobian, world_inertia(view_.bodies, body.index).spin_from(jacobian)));
}

}  // namespace scree::character
