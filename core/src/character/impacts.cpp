// The physical velocity: forces, and then each impact in the order of time.
#include <algorithm>

#include "character/move.hpp"

namespace scree::character {

using geometry::narrow;
using geometry::widen;

/// All the contacts of one instant, solved together. Impulses are counted as changes in the character's velocity.
class Move::Impact {
 public:
  explicit Impact(Move& move) : move_(move), near_(move.near_), velocity_(move.velocity_) {
    for (const Contact& contact : move.stance_.contacts) {
      // The tread comes first, so that it takes the weight and the edge takes only what runs into it.
      if (contact.is_ground()) add_row(contact, contact.footing);
      if (contact.footing != contact.normal) add_row(contact, contact.normal);
    }
    weigh();
  }

  /// Stops the approach, gives back a part of that impulse (Poisson's law, which adds no energy in a corner), and then
  /// lets friction act.
  void solve() {
    constexpr int most_rounds = 8;
    stop_approach();
    for (Row& row : rows_) press(row, row.restitution * row.pressure);
    for (int round = 0; round < most_rounds; ++round) {
      const Vector before = velocity_;
      rub();
      stop_approach();
      if (length(velocity_ - before) <= move_.figure_.precision) break;
    }
    for (const Row& row : rows_) finish(row);
  }

  [[nodiscard]] bool has_grip() const {
    return std::ranges::any_of(rows_, [](const Row& row) { return row.friction > 0 && row.pressure > 0; });
  }

 private:
  struct Row {
    const Contact* contact = nullptr;
    Vector normal;
    bool is_ground = false;
    bool is_blow = false;  ///< the body gives way as a free one would; otherwise the character takes it as immovable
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

  void add_row(const Contact& contact, const Vector& normal) {
    const Simulation& simulation = move_.simulation_;
    const Material material = simulation.bodies.finishes.mix(move_.settings_.material, near_.material_of(contact));
    Row row{.contact = &contact,
            .normal = normal,
            .is_ground = normal == contact.footing,
            .yield = near_.yield(contact, normal),
            .friction = material.friction,
            .surface = near_.surface_velocity(contact)};

    // What this move's own forces have added is leaning, not hitting.
    const double blow = approach(row) - std::max(0.0, -dot(move_.kick_, normal));
    if (blow > move_.figure_.bounce_speed) row.restitution = material.restitution;
    const double calm = move_.figure_.resting_speed;
    const bool is_leaning = blow < calm && std::abs(dot(near_.velocity_of(contact), normal)) < calm;
    const bool is_stuck = contact.gap < -0.75 * move_.tolerated_depth(contact) - move_.figure_.touch;
    row.is_blow = row.yield > 0 && !contact.is_ground() && !is_leaning && !is_stuck;
    set_least_speed(row);
    rows_.add(row);
  }

  void set_least_speed(Row& row) const {
    const double speed = dot(near_.velocity_of(*row.contact), row.normal);
    if (row.yield == 0 || speed <= 0) {
      row.least = speed;
    } else if (row.contact->is_ground()) {
      // A pebble that kicks underfoot has not the momentum to launch the character.
      const double own = std::clamp(dot(velocity_ - move_.kick_, row.normal), 0.0, speed);
      row.lift = (speed - own) / (1 + row.yield);
      row.least = own + row.lift;
    }
  }

  /// However rough they are, faces beyond the slope limit cannot be stood on, so what weight presses on them gives no
  /// grip.
  void weigh() {
    if (std::ranges::all_of(rows_, &Row::is_ground)) return;
    Limits limits;
    for (const Row& row : rows_) limits.add({row.normal});
    const Vector fall = widen(move_.simulation_.settings.gravity) * (move_.settings_.gravity_scale * move_.dt_);
    const Allowed resting = allow(fall, limits);
    for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i].weight = rows_[i].is_ground ? 0 : resting.pushes[i];
  }

  [[nodiscard]] double approach(const Row& row) const {
    return dot(near_.velocity_of(*row.contact) - velocity_, row.normal);
  }

  void press(Row& row, double push) {
    row.pressure += push;
    velocity_ += row.normal * push;
    if (row.is_blow) near_.body_of(*row.contact).recoil -= row.normal * (push * row.yield);
  }

  void stop_approach() {
    // Every blow is worked out from the same velocity, so that none comes first. They share the masses between them.
    std::array<double, most_limits> pushes{};
    const auto is_closing = [&](const Row& row) { return row.is_blow && approach(row) > 0; };
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!is_closing(rows_[i])) continue;
      double softness = 0;
      for (const Row& other : rows_) {
        if (is_closing(other))
          softness += 1 + (&near_.body_of(*other.contact) == &near_.body_of(*rows_[i].contact) ? rows_[i].yield : 0);
      }
      pushes[i] = approach(rows_[i]) / softness;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) press(rows_[i], pushes[i]);

    Limits limits;
    for (const Row& row : rows_) {
      if (!row.is_blow) limits.add({row.normal, row.least});
    }
    const Allowed allowed = allow(velocity_, limits);
    velocity_ = allowed.value;
    std::size_t limit = 0;
    for (Row& row : rows_) {
      if (!row.is_blow) row.pressure += allowed.pushes[limit++];
    }
  }

  void rub() {
    const auto grip_of = [](const Row& row) { return row.friction * std::max(0.0, row.pressure - row.weight); };
    double total = 0;
    for (const Row& row : rows_) total += grip_of(row);
    const Vector velocity = velocity_;
    for (Row& row : rows_) {
      const double grip = grip_of(row);
      Vector slip = velocity - row.surface;
      slip -= row.normal * dot(slip, row.normal);
      const double speed = length(slip);
      if (grip == 0 || speed == 0) continue;
      const double yield = row.is_blow ? near_.yield(*row.contact, slip / speed) : 0;
      Vector drag = row.drag - slip * (grip / total / (1 + yield));
      if (length(drag) > grip) drag *= grip / length(drag);
      velocity_ += drag - row.drag;
      row.surface -= (drag - row.drag) * yield;
      row.drag = drag;
    }
  }

  /// A body that was taken as immovable must not get an impulse that only such a body could give. It bears what the
  /// character's forces press on it, up to what ten times its own mass would, and its share of the rest.
  [[nodiscard]] Vector borne(const Row& row, const Vector& change) const {
    constexpr double most_load = 10;
    const double size = length(change);
    if (size == 0) return {};
    const Vector direction = change / size;
    const double yield = near_.yield(*row.contact, direction);
    const double steady = std::clamp(-dot(move_.kick_, direction), 0.0, size);
    return direction * (steady / std::max(1.0, yield / most_load) + (size - steady) / (1 + yield));
  }

  void finish(const Row& row) {
    Neighbour& body = near_.body_of(*row.contact);
    // If the character cannot give way, its own body will stop this one.
    if (row.yield > 0 && approach(row) > 0) body.recoil -= row.normal * approach(row);
    const Vector change = row.normal * row.pressure + row.drag;
    if (change == Vector{}) return;
    Touch& touch = move_.record(*row.contact, row.normal, change);
    if (body.kind != Neighbour::Kind::Dynamic) return;
    const double mass = move_.settings_.mass;
    if (row.is_blow) {
      touch.impulse -= narrow(change * mass);
    } else {
      const Vector blow = row.normal * std::min(row.lift, row.pressure);
      touch.impulse -= narrow(blow * mass);
      touch.force -= narrow((borne(row, row.normal * row.pressure - blow) + borne(row, row.drag)) * (mass / move_.dt_));
    }
  }

  Move& move_;
  Surroundings& near_;
  Vector& velocity_;
  ShortList<Row, most_limits> rows_;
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
    if (entry.force.tangential && !stance_.contacts.empty()) force += value - touched * dot(value, touched);
  }

  const double retained = 1 / (1 + settings_.physical_damping * dt_);
  const Vector rest = ground ? widen(ground->velocity) : Vector{};
  kick_ = (widen(simulation_.settings.gravity) * double{settings_.gravity_scale} + force / double{settings_.mass}) *
          (dt_ * retained);
  velocity_ = rest + (velocity_ - rest) * retained + kick_;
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
