#include "character/move.hpp"

#include <algorithm>

#include "collision/geometry/separation.hpp"
#include "dynamics/contacts/response.hpp"

namespace scree::character {

using geometry::narrow;
using geometry::widen;

Move::Move(const WorldView& view, const Crowd& crowd, const Character& character, double dt, Memory* memory)
    : view_(view),
      character_(character),
      settings_(character.settings),
      dt_(dt),
      figure_(settings_, tolerances_for(view.settings, static_cast<float>(dt))),
      near_(view, crowd, character, figure_, dt, memory),
      velocity_(widen(character.physical_velocity)) {}

bool Move::Stance::is_grounded() const { return std::ranges::any_of(contacts, &Contact::is_ground); }

void Move::run(Outcome& outcome) {
  constexpr int most_pushes = 4;
  look_around(character_.position);
  for (int pushes = 0; pushes < most_pushes && push_out(pushes == 0); ++pushes)
    look_around(near_.origin() + stance_.position);
  accelerate();
  fly();

  const double least_speed = 10 * figure_.least_speed;
  const auto rise_from = [&](const CharacterGround& ground) {
    return dot(velocity_ - widen(ground.velocity), widen(ground.normal));
  };
  const bool is_held = support_ && rise_from(*support_) <= least_speed &&
                       dot(widen(character_.controlled_velocity), figure_.up) <= least_speed;
  walk(is_held);
  if (is_held && !stance_.is_grounded() && settings_.snap_distance > 0) {
    const Stance below = shifted(stance_, figure_.up * -double{settings_.snap_distance});
    if (below.is_grounded()) stance_ = below;
  }

  std::optional<CharacterGround> ground = ground_under(stance_.contacts);
  if (ground && is_held) {
    // Over a crest, what was along the ground would now be away from it.
    if (rise_from(*ground) > least_speed && settings_.snap_distance > 0)
      velocity_ -= widen(ground->normal) * rise_from(*ground);
    if (ground->body == support_->body) {
      ground->gripping = support_->gripping;
      if (ground->gripping) ground->velocity = support_->velocity;
    }
  } else if (ground && rise_from(*ground) > least_speed) {
    ground.reset();
  }
  for (const Contact& contact : stance_.contacts) record(contact, contact.normal, {});

  // A character at rest keeps its bits, so that what it touches can sleep.
  const bool has_moved = length(stance_.position) > figure_.precision / 1024;
  outcome = {
      .start = near_.origin(),
      .end = has_moved ? near_.origin() + stance_.position : near_.origin(),
      .physical_velocity = narrow(velocity_),
      .controlled_velocity = narrow(widen(character_.controlled_velocity) / (1 + settings_.controlled_damping * dt_)),
      .ground = ground,
      .touches = touches_};
}

void Move::look_around(const Position& start) {
  double acceleration = length(widen(view_.settings.gravity)) * std::abs(settings_.gravity_scale);
  for (const CharacterForces::Entry& entry : character_.forces.entries())
    acceleration += length(widen(entry.force.value)) / settings_.mass;
  const double carried = character_.ground ? length(widen(character_.ground->velocity)) : 0;
  near_.gather(start, length(velocity_) + acceleration * dt_ + carried + length(widen(character_.controlled_velocity)));
  stance_ = {{}, near_.contacts_at({})};
}

// Dynamic bodies come to rest against the character's own body, which lies a little within it.
double Move::tolerated_depth(const Contact& contact) const {
  return near_.body_of(contact).kind == Neighbour::Kind::Dynamic ? 2.0 * body_inset(settings_.shape) : 0;
}

bool Move::push_out(bool is_first) {
  const double radius = settings_.shape.radius;
  Limits limits;
  Vector sum;
  double deepest = 0;
  double lift = 0;  // what would raise it clear of the solids that its axis is in
  for (const Contact& contact : stance_.contacts) {
    double depth = std::max(0.0, -contact.gap - tolerated_depth(contact));
    deepest = std::max(deepest, depth);
    const geometry::Convex& solid = near_.obstacle_of(contact).solid;
    if (near_.body_of(contact).kind == Neighbour::Kind::Character) {
      // The other does the other half.
      depth = is_first ? depth / 2 : 0;
    } else if (depth > radius - figure_.touch && solid.part != nullptr && !solid.is(PartKind::Plane)) {
      lift = std::max(lift, -geometry::separation_along(solid, figure_.at({}), figure_.up).distance);
    }
    limits.add({contact.normal, depth});
    sum += contact.normal * depth;
  }
  if (deepest <= std::max<double>(settings_.overlap_threshold, figure_.touch)) return false;

  // The shortest way out of one block may lead into the next, so a character that stays buried goes up.
  const std::optional<Allowed> way = try_allow({}, limits);
  if (lift > 0 && !(way && is_first)) {
    stance_.position = figure_.up * lift;
    return true;
  }
  // With no way out, it settles in the middle.
  Vector path = way ? way->value : sum / static_cast<double>(limits.size());
  if (length(path) <= figure_.touch) return false;
  if (deepest < radius) {
    // A longer stride could cross a thin wall that has not been gathered.
    path *= std::min(1.0, radius / length(path));
    path *= near_.clear_part({}, path, stance_.contacts);
  }
  stance_.position = path;
  return true;
}

std::optional<CharacterGround> Move::ground_under(const Contacts& contacts) const {
  const Contact* best = nullptr;
  Vector normal;
  for (const Contact& contact : contacts) {
    normal += contact.footing;
    if (contact.is_ground() && (best == nullptr || dot(contact.normal - best->normal, figure_.up) > 0)) best = &contact;
  }
  if (best == nullptr && contacts.size() > 1) {
    // Faces that are each too steep can make a gutter that is not.
    Limits limits;
    for (const Contact& contact : contacts) limits.add({contact.normal});
    const Allowed fall = allow(-figure_.up, limits);
    normal = fall.value + figure_.up;
    if (dot(normal, figure_.up) >= figure_.least_rise * figure_.least_rise)
      best = &contacts[static_cast<std::size_t>(std::ranges::max_element(fall.pushes) - fall.pushes.begin())];
  }
  if (best == nullptr) return std::nullopt;
  return CharacterGround{view_.bodies.id_of(near_.body_of(*best).slot), near_.origin() + best->point,
                         narrow(normalized(normal)), near_.material_of(*best).id,
                         narrow(near_.surface_velocity(*best))};
}

Touch& Move::record(const Contact& contact, const Vector& normal, const Vector& change) {
  const BodyId body = view_.bodies.id_of(near_.body_of(contact).slot);
  const std::uint32_t material = near_.material_of(contact).id;
  const auto is_same = [&](const Touch& touch) {
    return touch.contact.body == body && touch.contact.material == material &&
           dot(widen(touch.contact.normal), normal) > 0.99;
  };
  if (std::ranges::none_of(touches_, is_same))
    touches_.add({{body, near_.origin() + contact.point, narrow(normal), material}, narrow(near_.arm_of(contact))});
  Touch* const found = std::ranges::find_if(touches_, is_same);
  Touch& touch = found != touches_.end() ? *found : overflow_;
  const Vector force = change * (settings_.mass / dt_);
  touch.contact.normal_force += static_cast<float>(dot(force, normal));
  touch.contact.tangential_force += narrow(tangential(force, normal));
  return touch;
}

}  // namespace scree::character
