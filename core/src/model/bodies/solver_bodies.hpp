// The bodies as the solver sees them. These arrays go by body index, and are filled only for bodies in contact.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/bodies/body_records.hpp"
#include "parallel/buffer.hpp"

namespace scree {

/// A velocity, a change in one, or a displacement: one register, whether a pass wants one body or eight.
///
/// The angular part is in the body's principal axes, each scaled by the square root of its moment, where the inertia
/// is the identity. A constraint then needs one vector a body, both to measure its speed and to apply its impulse.
struct alignas(32) Twist {
  Vec3 linear;
  float inverse_mass = 0;  ///< used only in `velocity` and `free_velocity`
  Vec3 angular;
  float unused = 0;
};

/// Takes a twist's angular part to world axes: ω = rotate(axes, roots ∘ angular). It is fixed through the step.
struct alignas(32) AngularFrame {
  Quat axes;   ///< the identity where the inertia is the same every way
  Vec3 roots;  ///< of the inverse principal moments
  /// How many bodies this one carries side by side. Each contact is solved as if it had only its share of this body's
  /// mass. Otherwise each would undo the last one's work, and a light pallet under crates would shake.
  float crowding = 0;
};

struct SolverBodies {
  explicit SolverBodies(Memory* memory)
      : velocity(memory),
        free_velocity(memory),
        external_impulse(memory),
        displacement(memory),
        frames(memory),
        sags(memory),
        in_contact(memory) {}

  Buffer<Twist> velocity;
  /// The velocity as it would be had no contact acted in this substep. So `velocity - free_velocity` is the sum of the
  /// body's contact impulses, and adding it again warm-starts the next substep without a pass over the contacts.
  Buffer<Twist> free_velocity;
  Buffer<Twist> external_impulse;  ///< what gravity and forces add in one substep
  Buffer<Twist> displacement;      ///< since the step began
  Buffer<AngularFrame> frames;
  /// m: the deepest that a load presses the body into another as the step ends, or -1 if it has no contact.
  Buffer<float> sags;
  Buffer<std::uint8_t> in_contact;
  Twist gravity_impulse;  ///< that of a body on which gravity alone acts

  void resize(std::size_t count) {
    for (Buffer<Twist>* twists : {&velocity, &free_velocity, &external_impulse, &displacement}) twists->resize(count);
    frames.resize(count);
    sags.resize(count);
    in_contact.resize(count);
  }
};

/// A body with damping.
struct Damper {
  Twist lost;  ///< the share of each component that a substep takes away
  std::uint32_t body = 0;
};

}  // namespace scree
