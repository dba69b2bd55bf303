// One number for everything that a world has told its user, to compare across worlds, builds and machines.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>
#include <type_traits>

#include "scree/network.hpp"
#include "scree/scree.hpp"
#include "scree/stepping.hpp"

namespace scree {

/// It only copies the bits of floats, so it may be used in any floating-point mode.
class Transcript {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (add(values), ...);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  template <class T>
  void add(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
      add(std::bit_cast<std::uint32_t>(value));
    } else if constexpr (std::is_same_v<T, double>) {
      add(std::bit_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<T, char>) {
      add(static_cast<unsigned char>(value));  // its sign depends on the CPU
    } else if constexpr (std::is_scalar_v<T>) {
      value_ = std::rotl((value_ ^ static_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15U, 29) + 1;
    } else if constexpr (std::ranges::range<T>) {
      add(std::ranges::size(value));
      for (const auto& element : value) add(element);
    } else {
      (*this)(value.index, value.generation);
    }
  }

  template <class T>
  void add(const std::optional<T>& value) {
    value ? add(*value) : add(false);
  }
  template <class T>
  void add(const Vector3<T>& v) {
    (*this)(v.x, v.y, v.z);
  }
  void add(const Quat& q) { (*this)(q.x, q.y, q.z, q.w); }
  void add(const InertiaTensor& i) { (*this)(i.xx, i.yy, i.zz, i.xy, i.xz, i.yz); }
  void add(const ShapeProperties& p) { (*this)(p.volume, p.centroid, p.unit_inertia, p.bounding_radius); }
  void add(const MassProperties& p) { (*this)(p.mass, p.centre_of_mass, p.inertia); }
  void add(const Hit& h) { (*this)(h.body, h.distance, h.point, h.normal, h.part, h.material, h.child); }
  void add(const ChildPair& c) { (*this)(c.a, c.b); }
  void add(const BodyPairEvent& e) { (*this)(e.a, e.b); }
  void add(const SensorEvent& e) { (*this)(e.sensor, e.visitor); }
  void add(const HitEvent& e) { (*this)(e.a, e.b, e.point, e.normal, e.speed); }
  void add(const JointReaction& r) { (*this)(r.force, r.torque); }
  void add(const JointEvent& e) { (*this)(e.joint, e.first, e.second, e.cause, e.reaction, e.user_data); }
  void add(const Review& r) { (*this)(r.deepest_overlap, r.overlapping, r.top_speed, r.fastest); }
  void add(const MinimalState& s) { (*this)(s.position, s.orientation, s.momentum, s.angular_momentum); }
  void add(const ContactLoad& l) { (*this)(l.force, l.torque); }
  void add(const ContactPoint& p) {
    (*this)(p.a, p.b, p.point_a, p.local_b, p.normal, p.separation, p.normal_force, p.friction_force, p.friction_torque,
            p.material_a, p.material_b, p.child_a, p.child_b);
  }
  void add(const CharacterContact& c) { (*this)(c.body, c.point, c.normal, c.normal_force, c.tangential_force); }
  void add(const Character& c) {
    (*this)(c.position, c.controlled_velocity, c.physical_velocity, c.velocity, c.body, c.ground.has_value(),
            c.contacts);
  }

  std::uint64_t value_ = 0;
};

/// Adds the state of the bodies, and all that the last step reported.
inline void transcribe_step(const World& world, Transcript& transcript) {
  transcript(world.state_hash(), world.set_aside(), joint_events(world));
  transcript(sensor_events(world).entered, sensor_events(world).left, sensor_event_children(world).began,
             sensor_event_children(world).ended);
  if (reports(world).contacts) {
    const ContactEvents events = contact_events(world);
    transcript(events.began, events.ended, events.hits, contact_event_children(world).began,
               contact_event_children(world).ended, contact_points(world));
  }
  if (reports(world).bodies) transcript(body_events(world).moved, body_events(world).slept, body_events(world).woken);
}

}  // namespace scree
