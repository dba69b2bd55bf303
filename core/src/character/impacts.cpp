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
    weigh();
  }

  /// Stops the approach, gives back a part of that impulse (Poisson's law, which adds no energy in a corner), and then
  /// lets friction act.
  void solve() {
    constexpr int most_rounds = 8;
    stop_approach();
    for (Constraint& constraint : constraints_) press(constraint, constraint.restitution * constraint.pressure);
    for (int round = 0; round < most_rounds; ++round) {
      const Vector before = velocity_;
      rub();
      stop_approach();
      if (length(velocity_ - before) <= move_.figure_.precision) break;
    }
    for (const Constraint& constraint : constraints_) finish(constraint);
  }

  [[nodiscard]] bool has_grip() const {
    return std::ranges::any_of(
        constraints_, [](const Constraint& constraint) { return constraint.friction > 0 && constraint.pressure > 0; });
  }

 private:
  struct Constraint {
    const Contact* contact = nullptr;
    Vector normal;
    bool is_ground = false;
    bool is_impact = false;  ///< the body gives way as a free one would; otherwise the character takes it as immovable
    double yield = 0;
    double least = 0;  ///< the speed along the normal that an immovable body demands
    double lift = 0;   ///< what a dynamic body underfoot adds to that by rising
    double friction = 0;
    double restitution = 0;
    double weight = 0;  ///< the part of the pressure that gives no grip
    Vector surface;     ///< the velocity that friction tends to
    double pressure = 0;
    Vector drag;
  };

  void add_constraint(const Contact& contact, const Vector& normal) {
    const Material material = move_.view_.bodies.overrides.mix(move_.settings_.material, near_.material_of(contact));
    Constraint constraint{.contact = &contact,
                          .normal = normal,
                          .is_ground = normal == contact.footing,
                          .yield = near_.yield(contact, normal),
                          .friction = material.friction,
                          .surface = near_.surface_velocity(contact)};

    // What this move's own forces have added is leaning, not hitting.
    const double blow = approach(constraint) - std::max(0.0, -dot(move_.external_impulse_, normal));
    if (can_bounce(-blow, move_.figure_.bounce_speed)) constraint.restitution = material.restitution;
    const double calm = move_.figure_.resting_speed;
    const bool is_leaning = blow < calm && std::abs(dot(near_.velocity_of(contact), normal)) < calm;
    const bool is_stuck = contact.gap < -0.75 * move_.tolerated_depth(contact) - move_.figure_.touch;
    constraint.is_impact = constraint.yield > 0 && !contact.is_ground() && !is_leaning && !is_stuck;
    set_least_speed(constraint);
    constraints_.add(constraint);
  }

  void set_least_speed(Constraint& constraint) const {
    const double speed = dot(near_.velocity_of(*constraint.contact), constraint.normal);
    if (constraint.yield == 0 || speed <= 0) {
      constraint.least = speed;
    } else if (constraint.contact->is_ground()) {
      // A pebble that kicks underfoot has not the momentum to launch the character.
      const double own = std::clamp(dot(velocity_ - move_.external_impulse_, constraint.normal), 0.0, speed);
      constraint.lift = (speed - own) / (1 + constraint.yield);
      constraint.least = own + constraint.lift;
    }
  }

  /// However rough they are, faces beyond the slope limit cannot be stood on, so what weight presses on them gives no
  /// grip.
  void weigh() {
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

  void press(Constraint& constraint, double push) {
    constraint.pressure += push;
    velocity_ += constraint.normal * push;
    if (constraint.is_impact)
      near_.body_of(*constraint.contact).recoil -= constraint.normal * (push * constraint.yield);
  }

  void stop_approach() {
    // Every blow is worked out from the same velocity, so that none comes first. They share the masses between them.
    std::array<double, most_limits> pushes{};
    const auto is_closing = [&](const Constraint& constraint) {
      return constraint.is_impact && approach(constraint) > 0;
    };
    for (std::size_t i = 0; i < constraints_.size(); ++i) {
      if (!is_closing(constraints_[i])) continue;
      double softness = 0;
      for (const Constraint& other : constraints_) {
        if (is_closing(other))
          softness +=
              1 +
              (&near_.body_of(*other.contact) == &near_.body_of(*constraints_[i].contact) ? constraints_[i].yield : 0);
      }
      pushes[i] = approach(constraints_[i]) / softness;
    }
    for (std::size_t i = 0; i < constraints_.size(); ++i) press(constraints_[i], pushes[i]);

    Limits limits;
    for (const Constraint& constraint : constraints_) {
      if (!constraint.is_impact) limits.add({constraint.normal, constraint.least});
    }
    const Allowed allowed = allow(velocity_, limits);
    velocity_ = allowed.value;
    std::size_t limit = 0;
    for (Constraint& constraint : constraints_) {
      if (!constraint.is_impact) constraint.pressure += allowed.pushes[limit++];
    }
  }

  void rub() {
    const auto grip_of = [](const Constraint& constraint) {
      return constraint.friction * std::max(0.0, constraint.pressure - constraint.weight);
    };
    double total = 0;
    for (const Constraint& constraint : constraints_) total += grip_of(constraint);
    const Vector velocity = velocity_;
    for (Constraint& constraint : constraints_) {
      const double grip = grip_of(constraint);
      const Vector slip = tangential(velocity - constraint.surface, constraint.normal);
      const double speed = length(slip);
      if (grip == 0 || speed == 0) continue;
      const double yield = constraint.is_impact ? near_.yield(*constraint.contact, slip / speed) : 0;
      const Vector drag = coulomb_impulse(constraint.drag - slip * (grip / total / (1 + yield)), grip);
      velocity_ += drag - constraint.drag;
      constraint.surface -= (drag - constraint.drag) * yield;
      constraint.drag = drag;
    }
  }

  /// A body that was taken as immovable must not get an impulse that only such a body could give. It bears what the
  /// character's forces press on it, up to what ten times its own mass would, and its share of the rest.
  [[nodiscard]] Vector borne(const Constraint& constraint, const Vector& change) const {
    constexpr double most_load = 10;
    const double size = length(change);
    if (size == 0) return {};
    const Vector direction = change / size;
    const double yield = near_.yield(*constraint.contact, direction);
    const double steady = std::clamp(-dot(move_.external_impulse_, direction), 0.0, size);
    return direction * (steady / std::max(1.0, yield / most_load) + (size - steady) / (1 + yield));
  }

  void finish(const Constraint& constraint) {
    Neighbour& body = near_.body_of(*constraint.contact);
    // If the character cannot give way, its own body will stop this one.
    if (constraint.yield > 0 && approach(constraint) > 0) body.recoil -= constraint.normal * approach(constraint);
    const Vector change = constraint.normal * constraint.pressure + constraint.drag;
    if (change == Vector{}) return;
    Touch& touch = move_.record(*constraint.contact, constraint.normal, change);
    if (body.kind != Neighbour::Kind::Dynamic) return;
    const double mass = move_.settings_.mass;
    if (constraint.is_impact) {
      touch.impulse -= narrow(change * mass);
    } else {
      const Vector blow = constraint.normal * std::min(constraint.lift, constraint.pressure);
      touch.impulse -= narrow(blow * mass);
      touch.force -= narrow(
          (borne(constraint, constraint.normal * constraint.pressure - blow) + borne(constraint, constraint.drag)) *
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
    // A platform that is driven may change its speed in no time, which no friction could follow.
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
