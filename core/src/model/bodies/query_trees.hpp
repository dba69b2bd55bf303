#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "model/bodies/resting_bodies.hpp"

namespace scree {

/// Finds bodies by place. Resting ones are in trees anyway; the tree of awake ones is made only when it is asked for.
class QueryTrees {
 public:
  /// The leaves are body slots.
  struct Trees {
    const BoundsTree& statics;
    const BoundsTree& sleepers;
    const BoundsTree& awake;
  };

  QueryTrees(Bodies& bodies, const ShapeTable& shapes, RestingBodies& resting, Team& team, Memory* memory)
      : bodies_(bodies),
        shapes_(shapes),
        resting_(resting),
        team_(team),
        awake_(memory),
        in_tree_(memory),
        missing_(memory) {}

  /// Brings the trees up to date, on the world's threads if they are free. Several threads may call this at once, but
  /// not the tasks of a stage, unless their leader has called it first. It changes nothing but speed.
  Trees trees() const;
  /// The same, for a caller that has taken the world's threads, or has none.
  void update(Team* team) const;
  /// For the step alone: each awake body's box also covers where its velocity says that it was `seconds` ago.
  Trees trees_since(float seconds);

  /// Tidies the trees of resting bodies, so that no restored world has to, and keeps out other savers and queries that
  /// would change them.
  [[nodiscard]] std::unique_lock<std::mutex> hold() const;
  /// Call this when every body has been replaced.
  void forget();

  /// Set while a query has the world's threads.
  [[nodiscard]] std::atomic_flag& team_taken() const { return team_taken_; }

 private:
  [[nodiscard]] Bounds box_of(Slot slot, float seconds) const;
  [[nodiscard]] bool is_awake(Slot slot) const {
    return slot < bodies_.slots.size() && bodies_.is_awake(bodies_.slots[slot].index);
  }
  [[nodiscard]] bool is_current() const;
  void update_each(std::span<const Slot> slots, Team* team) const;
  void update_all(float seconds, Team* team) const;
  /// Returns how many there were.
  std::size_t enter_missing(float seconds, Team* team) const;

  Bodies& bodies_;
  const ShapeTable& shapes_;
  RestingBodies& resting_;
  Team& team_;

  mutable std::atomic_flag team_taken_;
  mutable std::mutex mutex_;
  mutable BoundsTree awake_;
  mutable Buffer<bool> in_tree_;  ///< by slot
  mutable Buffer<Slot> missing_;

  mutable std::optional<std::uint64_t> transitions_;  ///< as in `Bodies`, when the tree last held just the awake ones
  mutable double packed_size_ = 0;                    ///< what `refit` gave when the tree was new
};

}  // namespace scree
