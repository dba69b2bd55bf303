#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "model/joints/joint.hpp"

namespace scree {

/// The compliance of a joint on a loop. Rigid joints would be redundant there, and rounding would decide their loads.
struct Elasticity {
  double compliance = 0;  ///< the speed at which it yields under a unit impulse
  double rate = 0;        ///< per second: the speed at which each unit of stretch springs back
  double range = 0;       ///< the most error that counts as stretch
};

/// The impulse along one axis of an articulation, as a function of the speed at which the substep moves along it.
///
/// Spring, motor and limits add up to one falling curve of straight segments. On any one of them the axis is a linear
/// equation, so the solver guesses a segment, solves, and moves on to the next if the answer lies beyond its end.
class AxisLaw {
 public:
  /// Guesses the segment from the forces that the last step ended with.
  AxisLaw(const Drive& drive, float force) : drive_(&drive), speed_(drive.speed) {
    const float at_limit = force - (drive.motor_force + drive.spring_force);
    if (drive.low == drive.high) {
      segment_ = Segment::Locked;
    } else if (at_limit > 0 && drive.low > -unlimited && drive.max_force < unlimited) {
      segment_ = Segment::AtLow;
    } else if (at_limit < 0 && drive.high < unlimited && drive.max_force < unlimited) {
      segment_ = Segment::AtHigh;
    } else if (drive.max_force > 0) {
      const bool saturated = drive.max_force < unlimited && std::abs(drive.motor_force) > 0.999F * drive.max_force;
      segment_ = !saturated ? Segment::AtSpeed : drive.motor_force > 0 ? Segment::Slower : Segment::Faster;
    }
  }

  /// Sets the curve for a substep that starts at `position`.
  void start(double position, double substep, const Elasticity& elasticity) {
    set_limits(position, substep, elasticity);
    if (segment_ == Segment::Locked) return;
    most_ = drive_->max_force * substep;
    least_ = -most_;
    stiffness_ = drive_->stiffness * substep * substep;
    drag_ = damping_ = drive_->damping * substep;
    preload_ = drive_->stiffness * substep * (drive_->target - position);
    rest_speed_ = discounted_ = 0;
  }

  /// For a servo, after `start`: sets the speed of its motor.
  void steer(double speed) {
    is_steered_ = true;
    speed_ = speed;
    if (segment_ != Segment::Locked) wanted_ = std::min(std::max(speed_, lowest_), highest_);
  }

  /// For a pose drive, after `start`: makes the motor a spring that is `error` from its target, and gives at most an
  /// impulse of `most`. The axis must have no limits.
  void pull(double error, double stiffness, double damping, double most, double substep) {
    is_steered_ = true;
    most_ = most;
    least_ = -most;
    pull_ = {stiffness * substep * substep, damping * substep, -stiffness * substep * error};
    soften(pull_.damping + pull_.stiffness);
  }

  /// Says that the spring has given this much of the substep's impulse already.
  void discount(double impulse) {
    if (stiffness_ == 0 && damping_ == 0) return;
    discounted_ = impulse;
    preload_ -= impulse;
  }
  [[nodiscard]] double discounted() const { return discounted_; }

  /// Sets the curve for after the last substep, which ended with `impulse` at `speed`. The spring and the motor only
  /// respond to what has changed since, and the motor has only what is left of its strength.
  void relax(double position, double substep, double impulse, double speed, Elasticity elasticity) {
    const double used = motor_impulse(impulse, speed);
    elasticity.rate = 0;
    set_limits(position, substep, elasticity);
    most_ -= used;
    least_ -= used;
    preload_ = 0;
    rest_speed_ = speed;
    pull_.preload -= used;
    if (give_ != 0) soften(1 / give_);
  }

  /// A spring that the substep can follow is explicit, and keeps its energy. A stiffer one looks further ahead, up to
  /// implicit Euler, which is stable at any stiffness. `response` is at least the speed that a unit impulse gives.
  void look_ahead(double response) {
    drag_ = drag_of(stiffness_, damping_, response);
    if (give_ != 0) soften(std::max(drag_of(pull_.stiffness, pull_.damping, response), 1e-9 * pull_.stiffness));
  }

  [[nodiscard]] bool is_locked() const { return segment_ == Segment::Locked; }
  /// Whether it can only take energy away.
  [[nodiscard]] bool is_passive() const {
    return is_stopped() || (stiffness_ == 0 && (!is_driven() || most_ == least_));
  }
  [[nodiscard]] bool is_driven() const { return drive_->max_force > 0 && (speed_ != 0 || is_steered_); }
  /// Whether the segment sets the speed, and not the impulse.
  [[nodiscard]] bool is_held() const { return segment_ != Segment::Slower && segment_ != Segment::Faster; }
  /// Whether the impulse is `free_impulse` at any speed, so that there is no equation to solve.
  [[nodiscard]] bool is_free() const { return !is_held() && stiffness_ == 0 && damping_ == 0; }
  [[nodiscard]] double free_impulse() const { return segment_ == Segment::Slower ? most_ : least_; }

  /// The speed that the segment loses for each unit of impulse.
  [[nodiscard]] double compliance() const {
    // A brake must not creep, so a motor yields only enough to tell two that oppose each other apart.
    constexpr double motor_share = 1e-4;
    return !is_held() ? 1 / drag_ : segment_ == Segment::AtSpeed ? compliance_ * motor_share + give_ : compliance_;
  }

  /// The speed at which the segment gives this impulse.
  [[nodiscard]] double speed_at(double impulse) const {
    switch (segment_) {
      case Segment::Locked:
        return wanted_ - compliance_ * impulse;
      case Segment::AtLow:
        return lowest_ - compliance_ * (impulse - spring_impulse(lowest_) - most_);
      case Segment::AtHigh:
        return highest_ - compliance_ * (impulse - spring_impulse(highest_) - least_);
      case Segment::AtSpeed:
        return wanted_ - compliance() * (impulse - spring_impulse(wanted_));
      default:
        return rest_speed_ + (preload_ + free_impulse() - impulse) / drag_;
    }
  }

  /// Moves to the next segment if the solution is beyond this one by more than `slack` in speed. Returns whether it
  /// moved.
  bool follow(double impulse, double speed, double slack) {
    const Segment before = segment_;
    segment_ = segment_for(impulse, speed, slack);
    return segment_ != before;
  }

  [[nodiscard]] double spring_impulse(double speed) const { return preload_ - drag_ * (speed - rest_speed_); }

  [[nodiscard]] double motor_impulse(double impulse, double speed) const {
    if (segment_ == Segment::AtSpeed) return std::min(std::max(impulse - spring_impulse(speed), least_), most_);
    return segment_ == Segment::AtLow || segment_ == Segment::Slower ? most_ : least_;
  }

  [[nodiscard]] bool is_stopped() const {
    return segment_ == Segment::Locked || segment_ == Segment::AtLow || segment_ == Segment::AtHigh;
  }

  /// The spring's potential energy.
  [[nodiscard]] double energy_at(double position) const {
    return drive_->stiffness * (position - drive_->target) * (position - drive_->target) / 2;
  }

  /// How far a position is beyond the limits.
  [[nodiscard]] double error_at(double position) const {
    return position - std::clamp<double>(position, drive_->low, drive_->high);
  }

 private:
  /// In order of speed. With no motor, `Slower` is all that lies between the limits.
  enum class Segment : std::uint8_t { Locked, AtLow, Slower, AtSpeed, Faster, AtHigh };

  void set_limits(double position, double substep, const Elasticity& elasticity) {
    compliance_ = elasticity.compliance;
    const double back = -elasticity.rate * std::clamp(error_at(position), -elasticity.range, elasticity.range);
    wanted_ = back;
    if (segment_ == Segment::Locked) return;
    // A gap may close within the substep, but no more.
    lowest_ = position > drive_->low ? (drive_->low - position) / substep : back;
    highest_ = position < drive_->high ? (drive_->high - position) / substep : back;
    // A motor stops itself at a limit, so that it cannot force its way through, however strong it is.
    wanted_ = std::min(std::max(speed_, lowest_), highest_);
  }

  static double drag_of(double stiffness, double damping, double response) {
    const double hardness = std::clamp(stiffness * response, 0.0, 1.0);
    return damping + stiffness * hardness * std::min(16 * hardness * hardness, 1.0);
  }

  void soften(double drag) {
    give_ = 1 / drag;
    wanted_ = pull_.preload * give_;
  }

  /// The speed at which the motor's impulse reaches a bound.
  [[nodiscard]] double speed_at_bound(double bound) const { return give_ == 0 ? wanted_ : wanted_ - give_ * bound; }

  [[nodiscard]] Segment segment_for(double impulse, double speed, double slack) const {
    const bool has_motor = drive_->max_force > 0;
    switch (segment_) {
      case Segment::AtLow:
        if (impulse >= spring_impulse(lowest_) + most_) return segment_;
        return has_motor && wanted_ == lowest_ ? Segment::AtSpeed : Segment::Slower;
      case Segment::Slower:
        if (speed < lowest_ - slack) return Segment::AtLow;
        if (has_motor) return speed > speed_at_bound(most_) + slack ? Segment::AtSpeed : segment_;
        return speed > highest_ + slack ? Segment::AtHigh : segment_;
      case Segment::AtSpeed:
        if (impulse > spring_impulse(wanted_) + most_) return wanted_ == lowest_ ? Segment::AtLow : Segment::Slower;
        if (impulse < spring_impulse(wanted_) + least_) return wanted_ == highest_ ? Segment::AtHigh : Segment::Faster;
        return segment_;
      case Segment::Faster:
        if (speed > highest_ + slack) return Segment::AtHigh;
        return speed < speed_at_bound(least_) - slack ? Segment::AtSpeed : segment_;
      case Segment::AtHigh:
        if (impulse <= spring_impulse(highest_) + least_) return segment_;
        if (!has_motor) return Segment::Slower;
        return wanted_ == highest_ ? Segment::AtSpeed : Segment::Faster;
      default:
        return segment_;
    }
  }

  /// A pose drive's counterparts of `stiffness_`, `damping_` and `preload_`.
  struct Pull {
    double stiffness = 0;
    double damping = 0;
    double preload = 0;
  };

  const Drive* drive_;
  double speed_;  ///< of the motor
  Segment segment_ = Segment::Slower;
  bool is_steered_ = false;
  Pull pull_;
  double give_ = 0;  ///< the speed that a pose drive loses for each unit of impulse
  double compliance_ = 0;
  double lowest_ = 0;  ///< these three are speeds
  double wanted_ = 0;
  double highest_ = 0;
  double least_ = 0;  ///< these two bound the motor's impulse
  double most_ = 0;
  double stiffness_ = 0;  ///< times the substep squared
  double damping_ = 0;    ///< times the substep
  double drag_ = 0;
  double preload_ = 0;  ///< the spring's impulse at `rest_speed_`
  double rest_speed_ = 0;
  double discounted_ = 0;
};

}  // namespace scree
