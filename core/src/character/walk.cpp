// The controlled velocity: sliding along walls, following slopes, climbing steps, and pushing what is in the way.
#include <algorithm>

#include "character/move.hpp"
#include "collision/geometry/separation.hpp"

namespace scree::character {

using geometry::narrow;
using geometry::widen;

void Move::walk(bool is_held) {
  const Vector wish = widen(character_.controlled_velocity) * dt_;
  if (wish == Vector{}) return;
  Walk walk = slide(stance_, wish, is_held);
  if (is_held && settings_.step_height > 0 && !walk.blocks.empty())
    walk = step_up(figure_.level(wish), walk).value_or(walk);
  stance_ = walk.end;
  push(walk);
}

// The level part of the wish keeps its heading and its speed on a slope, and a steep face is to it an upright wall.
Vector Move::steer(const Vector& wish, const Contacts& contacts, bool follows_ground) const {
  const Vector& up = figure_.up;
  Limits limits;
  for (const Contact& contact : contacts) {
    if (!figure_.can_walk_on(contact.normal) && dot(contact.normal, up) > -0.01)
      limits.add({normalized(figure_.level(contact.normal))});
  }
  const Vector level = allow(figure_.level(wish), limits).value;
  double floor = -geometry::endless;
  for (const Contact& contact : contacts) {
    if (figure_.can_walk_on(contact.normal))
      floor = std::max(floor, -dot(contact.normal, level) / dot(contact.normal, up));
    limits.add({contact.normal});
  }
  const double steepest = figure_.gradient * length(level);
  const bool follows = follows_ground && floor > -geometry::endless;
  const double rise =
      follows ? std::clamp(floor, -steepest, steepest) : std::max(dot(wish, up), std::min(floor, steepest));
  return allow(level + up * rise, limits).value;
}

Move::Walk Move::slide(const Stance& from, const Vector& wish, bool follows_ground) {
  constexpr int most_legs = 8;
  Walk walk{from};
  Stance& stance = walk.end;
  double left = 1;
  for (int leg = 0; leg < most_legs && left > 0; ++leg) {
    for (const Contact& contact : stance.contacts) {
      const bool is_new = std::ranges::find(walk.blocks, contact.obstacle, &Contact::obstacle) == walk.blocks.end();
      if (is_new && !figure_.can_walk_on(contact.normal) && dot(contact.normal, wish) < -figure_.precision)
        walk.blocks.add(contact);
    }
    const Vector path = steer(wish * left, stance.contacts, follows_ground);
    if (length(path) <= 1e-5 * length(wish)) break;
    const double part = near_.clear_part(stance.position, path, stance.contacts);
    stance.position += path * part;
    stance.contacts = near_.contacts_at(stance.position);
    left -= left * part;
  }
  return walk;
}

// Straight on until something is met. A wall that leans a little, or an edge that is grazed, only bends the path.
Move::Stance Move::shifted(const Stance& from, const Vector& path) {
  constexpr int most_legs = 3;
  Stance stance = from;
  double left = 1;
  for (int leg = 0; leg < most_legs && left > 0; ++leg) {
    Limits limits;
    for (const Contact& contact : stance.contacts) limits.add({contact.normal});
    const Vector bent = allow(path, limits).value;
    if (length(bent - path) > 0.1 * length(path)) break;
    const double part = near_.clear_part(stance.position, bent * left, stance.contacts);
    stance.position += bent * (left * part);
    stance.contacts = near_.contacts_at(stance.position);
    if (stance.is_grounded()) break;
    left -= left * part;
  }
  return stance;
}

// Up, forward and down again. The height that counts is from ground to ground, since the capsule's round foot could
// perch on any edge that it was lifted near.
std::optional<Move::Walk> Move::step_up(const Vector& wish, const Walk& plain) {
  const auto height_of_ground = [&](const Stance& stance) {
    double lowest = geometry::endless;
    for (const Contact& contact : stance.contacts) {
      if (contact.is_ground()) lowest = std::min(lowest, dot(contact.point, figure_.up));
    }
    return lowest;
  };
  const auto gains = [&](const Stance& stance) {
    return dot(stance.position - plain.end.position, wish) > 1e-3 * length_squared(wish);
  };

  const Stance top = shifted(stance_, figure_.up * double{settings_.step_height});
  Walk walk = slide(top, wish, false);
  if (!gains(walk.end)) return std::nullopt;
  const double lift = dot(top.position - stance_.position, figure_.up);
  if (!walk.end.is_grounded())
    walk.end = shifted(walk.end, figure_.up * -(lift + settings_.snap_distance + figure_.touch));

  const double feet = dot(stance_.position, figure_.up) - figure_.part.bounding_radius;
  const double base = stance_.is_grounded() ? height_of_ground(stance_) : feet;
  if (!gains(walk.end) || height_of_ground(walk.end) > base + settings_.step_height + figure_.touch)
    return std::nullopt;
  return walk;
}

// Each body gets what would bring it up to the character's speed in this step, as far as strength allows.
void Move::push(const Walk& walk) {
  for (const Contact& contact : walk.blocks) {
    const Neighbour& body = near_.body_of(contact);
    const Vector& normal = contact.normal;
    const double closing = dot(near_.velocity_of(contact) - velocity_ - widen(character_.controlled_velocity), normal);
    const double mass_ratio = body.kind == Neighbour::Kind::Dynamic ? near_.mass_ratio(contact, normal) : 0;
    const auto shares =
        std::ranges::count(walk.blocks, body.slot, [&](const Contact& c) { return near_.body_of(c).slot; });
    const double most = settings_.push_force * dt_ / settings_.mass;
    const double change =
        mass_ratio > 0 ? std::clamp(closing / mass_ratio, 0.0, most) / static_cast<double>(shares) : 0;
    record(contact, normal, normal * change).force -= narrow(normal * (change * settings_.mass / dt_));
  }
}

}  // namespace scree::character
