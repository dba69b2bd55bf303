// The awake joints, tile by tile. The list is rebuilt when the joints or the bodies' indices change.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/link.hpp"
#include "model/joints/articulations.hpp"
#include "model/joints/joint_store.hpp"

namespace scree {

/// What a joint is attached to: a dynamic body, or a stand-in for a fixed one. A stand-in is a solver body of infinite
/// mass that belongs to one joint, so the batches can treat both kinds alike.
struct JointedSource {
  Position centre;          ///< of mass, when the step began; for a static body or the world, the anchor
  BodyIndex index = none;   ///< none for the world
  std::uint32_t body = 0;   ///< in the solver
  BodyIndex host = 0;       ///< the dynamic body in whose tile and island it is solved
  std::uint8_t joints = 1;  ///< how many it has, counted up to three
  bool on_border = false;   ///< whether one of its joints crosses a tile border
  bool articulated = false;

  [[nodiscard]] bool is_stand_in() const { return body != host; }
};

/// A jointed body's pose in the present substep. It is all that the commonest joints read in each pass.
struct alignas(32) JointedPose {
  Quat orientation;
  Vec3 shift;        ///< of the centre, since the step began
  float strain = 0;  ///< as in `JointStore`, summed in the last substep
};

/// A jointed body's inverse inertia and locks in the present substep, in groups of four floats.
struct alignas(32) JointedBody {
  /// A column of a matrix, and one more number.
  struct Column {
    Vec3 column;
    float extra = 0;
  };

  /// The matrix from a `Twist`'s scaled angular velocity to the one in world axes. Its transpose takes a torque in
  /// world axes to the scaled form. The `extra`s are the diagonal of the inverse inertia.
  std::array<Column, 3> to_spin;
  Column products;  ///< of the inverse inertia: xy, xz and yz
  Column freedom;   ///< 0 for a locked linear axis and 1 for a free one; then 0 for a stand-in and 1 for a body
  Quat principal;   ///< axes, in the shape's frame
};

/// Whether a dynamic body's inertia in world axes changes as it turns.
inline bool tumbles(Traits traits) { return traits.has(Traits::Anisotropic) && !traits.any_angular_lock(); }

/// A joint, or a coupling. That has its follower's `joint`, and ties a body of each of the two into one island.
struct alignas(16) JointLink {
  struct End {
    Vec3 arm;  ///< from the body's centre to the anchor, in the frame of the body's shape
    std::uint32_t jointed_body = 0;
  };

  std::array<End, 2> ends;
  std::uint32_t joint = 0;
  BatchKind kind = BatchKind::Points;
  bool articulated = false;          ///< whether an articulation solves it, and not a batch
  std::array<BodyIndex, 2> hosts{};  ///< the `JointedSource::host` of each end

  [[nodiscard]] bool is_coupling() const { return kind == BatchKind::Couplings; }
};

/// Undoes a solve: clears a joint's forces, and restores the positions of its axes.
inline void take_back_solve(const JointLink& link, JointLoad& load, Drives& drives) {
  const bool has_drives = link.kind != BatchKind::RoundPoints && link.kind != BatchKind::Points;
  // An articulation that has sunk into the ground keeps its credit for the energy that it will regain in the parts.
  const float credit = link.articulated ? std::min(load.forces[JointLoad::excess_slot], 0.0F) : 0;
  load = {.break_force = load.break_force, .break_torque = load.break_torque};
  load.forces[JointLoad::excess_slot] = credit;
  for (Drive& drive : drives) {
    drive.motor_force = drive.spring_force = 0;
    if (has_drives) drive.position = drive.earlier_position;
  }
}

class JointList {
 public:
  explicit JointList(Memory* memory);

  Buffer<JointLink> links;  ///< by the tile of the lower body index, and then by joint
  Buffer<JointedSource> sources;
  Buffer<JointedBody> jointed_bodies;
  Buffer<JointedPose> poses;
  Articulations articulations;
  std::uint32_t stand_ins = 0;  ///< their solver bodies follow those of the awake bodies

  bool any_overloaded = false;  ///< in this step

  using Range = IndexRange;

  [[nodiscard]] bool empty() const { return links.empty(); }
  [[nodiscard]] Range links_in(std::uint32_t tile) const { return range_in(link_starts_, tile); }
  [[nodiscard]] std::span<const JointLink> links_of(std::uint32_t tile) const {
    const auto [first, end] = links_in(tile);
    return std::span(links).subspan(first, end - first);
  }
  [[nodiscard]] Range jointed_bodies_in(std::uint32_t tile) const { return range_in(jointed_starts_, tile); }
  [[nodiscard]] const JointedSource& source_of(const JointLink& link, std::size_t side) const {
    return sources[link.ends[side].jointed_body];
  }

  [[nodiscard]] std::span<Articulation> articulations_in(std::uint32_t tile);

  /// The place in `links` of a joint that is coupled to another there.
  [[nodiscard]] std::uint32_t link_of(std::uint32_t joint) const { return link_of_[joint]; }

  /// Makes the list afresh if `store.changed`.
  void update(JointStore& store, const Bodies& bodies);

 private:
  [[nodiscard]] Range range_in(const Buffer<std::uint32_t>& starts, std::uint32_t tile) const {
    return empty() ? Range{} : Range{starts[tile], starts[tile + 1]};
  }
  void count(const JointStore& store, const Bodies& bodies);
  void enter(std::uint32_t index, const Joint& joint, const Bodies& bodies);
  void enter_coupling(std::uint32_t follower, const JointStore& store, const Bodies& bodies);

  Tiling tiles_;
  Buffer<std::uint32_t> link_starts_;
  Buffer<std::uint32_t> jointed_starts_;
  Buffer<std::uint32_t> awake_;       ///< joints
  Buffer<std::uint32_t> jointed_of_;  ///< by body index; `none` between updates
  Buffer<std::uint32_t> link_of_;     ///< by joint, if any is coupled
};

}  // namespace scree
