#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>

#include "model/bodies/bodies.hpp"

namespace scree {

/// A body that goes further in a step than this share of its inner radius could pass through something thin.
constexpr float fast_share = 0.75F;

/// The radius at which turning moves a body's surface. It is 0 where turning changes nothing.
inline float swing_of(const Bodies& bodies, BodyIndex index) {
  return bodies.traits[index].has(Traits::Ball | Traits::Particle) ? 0 : bodies.poses[index].bounding_radius;
}

/// How a fast body has just moved.
struct FastMotion {
  BodyIndex index = 0;
  Vec3 shift;        ///< of the centre of mass
  Vec3 turn;         ///< as a rotation vector
  Quat orientation;  ///< before the step
  bool in_contact = false;
  bool is_cast = false;  ///< in the parts of the step already, so only bullets are tested against this path
};

/// The fast motions of one step, in no particular order.
struct FastMotions {
  explicit FastMotions(Memory* memory) : room(memory) {}

  Buffer<FastMotion> room;  ///< for every awake body
  std::atomic<std::size_t> count{0};

  void start(std::size_t bodies) {
    room.clear();
    room.resize(bodies);
    count = 0;
  }

  void add(const FastMotion& fast_motion) { room[count.fetch_add(1, std::memory_order_relaxed)] = fast_motion; }

  std::span<FastMotion> extend(std::size_t more) { return std::span(room).subspan(count.fetch_add(more), more); }

  template <class Test>
  void erase_if(const Test& test) {
    count = static_cast<std::size_t>(std::remove_if(room.begin(), room.begin() + count, test) - room.begin());
  }
};

}  // namespace scree
