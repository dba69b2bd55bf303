// The physical velocity: forces, and then each impact in the order of time.
#include <algorithm>

#include "character/move.hpp"
#include "dynamics/contacts/response.hpp"

namespace scree::character {

using geometry::narrow;
using geometry::widen;

/// All the contacts of one instant, solved together. Impulses are counted as changes in the character's velocity.
class Move::Impact {
 public:
  explicit Impact(Move& move) : move_(move), near_(move.near_), velocity_(move.velocity_) {
    for (const Contact& contact : move.stance_.contacts) {
      // The tread comes first, so that it takes the weight and the edge takes only what runs into it.
      if (contact.is_ground()) add_constraint(contact, contact.footing);
      if (contact.footing != contact.normal) add_constraint(contact, contact.normal);
    }
    find_weights();
  }

  /// Stops the approach, applies Poisson restitution (which adds no energy in a corner), and then friction.
  void solve() {
    constexpr int most_rounds = 8;
    stop_approach();
    for (Constraint& constraint : constraints_)
      apply_normal_impulse(constraint, constraint.restitution * constraint.impulse);
    for (int round = 0; round < most_rounds; ++round) {
      const Vector before = velocity_;
      apply_friction();
      stop_approach();
      if (length(velocity_ - before) <= move_.figure_.precision) break;
    }
    for (const Constraint& constraint : constraints_) report(constraint);
  }

  [[nodiscard]] bool has_grip() const {
    return std::ranges::any_of(
        constraints_, [](const Constraint& constraint) { return constraint.friction > 0 && constraint.impulse > 0; });
  }

 private:
  struct Constraint {
    const Contact* contact = nullptr;
    Vector normal;
    bool is_ground = false;
    bool is_impact = false;  ///< the body responds as a free one; otherwise it is treated as immovable
    double mass_ratio = 0;
    double least = 0;  ///< the speed along the normal that an immovable body demands
    double lift = 0;   ///< what a dynamic body underfoot adds to that by rising
    double friction = 0;
    double restitution = 0;
    double weight = 0;  ///< the part of the normal impulse that gives no friction
    Vector surface;     ///< the velocity that friction tends to
    double impulse = 0;
    Vector friction_impulse;
  };

  void add_constraint(const Contact& contact, const Vector& normal) {
    const Material material = near_.mixture_at(contact);
    Constraint constraint{.contact = &contact,
                          .normal = normal,
                          .is_ground = normal == contact.footing,
                          .mass_ratio = near_.mass_ratio(contact, normal),
                          .friction = material.friction,
                          .surface = near_.surface_velocity(contact)};

    // The speed that this move's own forces have added does not count as an impact.
    const double impact_speed = approach(constraint) - std::max(0.0, -dot(move_.external_impulse_, normal));
    if (can_bounce(-impact_speed, move_.figure_.bounce_speed)) constraint.restitution = material.restitution;
    const double resting_speed = move_.figure_.resting_speed;
    const bool is_leaning =
        impact_speed < resting_speed && std::abs(dot(near_.velocity_of(contact), normal)) < resting_speed;
    const bool is_stuck = contact.gap < -0.75 * move_.tolerated_depth(contact) - move_.figure_.touch;
    constraint.is_impact = constraint.mass_ratio > 0 && !contact.is_ground() && !is_leaning && !is_stuck;
    set_least_speed(constraint);
    constraints_.add(constraint);
  }

  void set_least_speed(Constraint& constraint) const {
    const double speed = dot(near_.velocity_of(*constraint.contact), constraint.normal);
    if (constraint.mass_ratio == 0 || speed <= 0) {
      constraint.least = speed;
    } else if (constraint.contact->is_ground()) {
      // A pebble that jumps up underfoot has too little momentum to launch the character.
      const double own = std::clamp(dot(velocity_ - move_.external_impulse_, constraint.normal), 0.0, speed);
      constraint.lift = (speed - own) / (1 + constraint.mass_ratio);
      constraint.least = own + constraint.lift;
    }
  }

  /// Faces beyond the slope limit cannot be stood on however rough they are, so weight on them gives no friction.
  void find_weights() {
    if (std::ranges::all_of(constraints_, &Constraint::is_ground)) return;
    Limits limits;
    for (const Constraint& constraint : constraints_) limits.add({constraint.normal});
    const Vector fall = widen(move_.view_.settings.gravity) * (move_.settings_.gravity_scale * move_.dt_);
    const Allowed resting = allow(fall, limits);
    for (std::size_t i = 0; i < constraints_.size(); ++i)
      constraints_[i].weight = constraints_[i].is_ground ? 0 : resting.pushes[i];
  }

  [[nodiscard]] double approach(const Constraint& constraint) const {
    return dot(near_.velocity_of(*constraint.contact) - velocity_, constraint.normal);
  }

  void apply_normal_impulse(Constraint& constraint, double push) {
    constraint.impulse += push;
    velocity_ += constraint.normal * push;
    if (constraint.is_impact)
      near_.body_of(*constraint.contact).recoil -= constraint.normal * (push * constraint.mass_ratio);
  }

  void stop_approach() {
    // A Jacobi iteration with mass splitting, so that the order of the contacts does not matter.
    std::array<double, most_limits> pushes{};
    const auto is_closing = [&](const Constraint& constraint) {
      return constraint.is_impact && approach(constraint) > 0;
    };
    for (std::size_t i = 0; i < constraints_.size(); ++i) {
      if (!is_closing(constraints_[i])) continue;
      double inverse_mass = 0;
      for (const Constraint& other : constraints_) {
        const bool is_same_body = &near_.body_of(*other.contact) == &near_.body_of(*constraints_[i].contact);
        if (is_closing(other)) inverse_mass += 1 + (is_same_body ? constraints_[i].mass_ratio : 0);
      }
      pushes[i] = approach(constraints_[i]) / inverse_mass;
    }
    for (std::size_t i = 0; i < constraints_.size(); ++i) apply_normal_impulse(constraints_[i], pushes[i]);

    Limits limits;
    for (const Constraint& constraint : constraints_) {
      if (!constraint.is_impact) limits.add({constraint.normal, constraint.least});
    }
    const Allowed allowed = allow(velocity_, limits);
    velocity_ = allowed.value;
    std::size_t limit = 0;
    for (Constraint& constraint : constraints_) {
      if (!constraint.is_impact) constraint.impulse += allowed.pushes[limit++];
    }
  }

  void apply_friction() {
    const auto grip_of = [](const Constraint& constraint) {
      return constraint.friction * std::max(0.0, constraint.impulse - constraint.weight);
    };
    double total = 0;
    for (const Constraint& constraint : constraints_) total += grip_of(constraint);
    const Vector velocity = velocity_;
    for (Constraint& constraint : constraints_) {
      const double grip = grip_of(constraint);
      const Vector slip = tangential(velocity - constraint.surface, constraint.normal);
      const double speed = length(slip);
      if (grip == 0 || speed == 0) continue;
      const double mass_ratio = constraint.is_impact ? near_.mass_ratio(*constraint.contact, slip / speed) : 0;
      const Vector friction_impulse =
          coulomb_impulse(constraint.friction_impulse - slip * (grip / total / (1 + mass_ratio)), grip);
      velocity_ += friction_impulse - constraint.friction_impulse;
      constraint.surface -= (friction_impulse - constraint.friction_impulse) * mass_ratio;
      constraint.friction_impulse = friction_impulse;
    }
  }

  /// A light body that was treated as immovable must not get the whole impulse. It takes the character's steady load,
  /// up to that of ten times its own mass, and its share by mass of the rest.
  [[nodiscard]] Vector load_on_body(const Constraint& constraint, const Vector& change) const {
    constexpr double most_load = 10;
    const double size = length(change);
    if (size == 0) return {};
    const Vector direction = change / size;
    const double mass_ratio = near_.mass_ratio(*constraint.contact, direction);
    const double steady = std::clamp(-dot(move_.external_impulse_, direction), 0.0, size);
    return direction * (steady / std::max(1.0, mass_ratio / most_load) + (size - steady) / (1 + mass_ratio));
  }

  void report(const Constraint& constraint) {
    Neighbour& body = near_.body_of(*constraint.contact);
    // If the character cannot give way, its own body will stop this one.
    if (constraint.mass_ratio > 0 && approach(constraint) > 0) body.recoil -= constraint.normal * approach(constraint);
    const Vector change = constraint.normal * constraint.impulse + constraint.friction_impulse;
    if (change == Vector{}) return;
    Touch& touch = move_.record(*constraint.contact, constraint.normal, change);
    if (body.kind != Neighbour::Kind::Dynamic) return;
    const double mass = move_.settings_.mass;
    if (constraint.is_impact) {
      touch.impulse -= narrow(change * mass);
    } else {
      const Vector impact = constraint.normal * std::min(constraint.lift, constraint.impulse);
      touch.impulse -= narrow(impact * mass);
      touch.force -= narrow((load_on_body(constraint, constraint.normal * constraint.impulse - impact) +
                             load_on_body(constraint, constraint.friction_impulse)) *
                            (mass / move_.dt_));
    }
  }

  Move& move_;
  Surroundings& near_;
  Vector& velocity_;
  ShortList<Constraint, most_limits> constraints_;
};

void Move::accelerate() {
  const std::optional<CharacterGround> ground = ground_under(stance_.contacts);
  const std::optional<CharacterGround>& before = character_.ground;
  if (ground && before && before->gripping && before->body == ground->body) {
    // A kinematic platform can change its velocity at once, which friction could not follow.
    const Contact& contact = *std::ranges::find(stance_.contacts, ground->body.index,
                                                [&](const Contact& c) { return near_.body_of(c).slot; });
    if (near_.body_of(contact).kind == Neighbour::Kind::Fixed) {
      const Vector normal = widen(ground->normal);
      const Vector change = widen(ground->velocity) - widen(before->velocity);
      velocity_ += change;
      record(contact, normal, change - normal * std::min(0.0, dot(change, normal)));
    }
  }

  Vector touched;
  for (const Contact& contact : stance_.contacts) touched += contact.normal;
  if (ground) touched = widen(ground->normal);
  // Between two facing walls, either one gives the plane.
  if (!stance_.contacts.empty()) touched = length(touched) > 1e-3 ? normalized(touched) : stance_.contacts[0].normal;
  Vector force;
  for (const CharacterForces::Entry& entry : character_.forces.entries()) {
    const Vector value = widen(entry.force.value);
    if (!entry.force.tangential) force += value;
    if (entry.force.tangential && !stance_.contacts.empty()) force += tangential(value, touched);
  }

  const double retained = 1 / (1 + settings_.physical_damping * dt_);
  const Vector rest = ground ? widen(ground->velocity) : Vector{};
  external_impulse_ =
      (widen(view_.settings.gravity) * double{settings_.gravity_scale} + force / double{settings_.mass}) *
      (dt_ * retained);
  velocity_ = rest + (velocity_ - rest) * retained + external_impulse_;
}

void Move::fly() {
  constexpr int most_impacts = 8;
  double seconds = dt_;
  for (int impacts = 0; impacts < most_impacts && seconds > 0; ++impacts) {
    if (impacts > 0) stance_.contacts = near_.contacts_at(stance_.position);
    if (!stance_.contacts.empty()) {
      Impact impact(*this);
      impact.solve();
      if (const std::optional<CharacterGround> ground = ground_under(stance_.contacts)) {
        support_ = ground;
        support_->gripping = impact.has_grip() && length(velocity_ - widen(ground->velocity)) <= figure_.least_speed;
      }
    }
    Vector path = velocity_ * seconds;
    const double room = std::max(0.0, near_.range() - length(stance_.position));
    if (length(path) > room) path *= room / length(path);
    const double part = near_.clear_part(stance_.position, path, stance_.contacts, seconds);
    stance_.position += path * part;
    near_.let_pass(seconds * part);
    seconds -= seconds * part;
  }
  near_.let_pass(seconds);
  near_.stand_still(stance_.position);
  stance_.contacts = near_.contacts_at(stance_.position);
}

}  // namespace scree::character
