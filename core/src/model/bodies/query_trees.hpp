#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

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

  QueryTrees(Bodies& bodies, const ShapeTable& shapes, RestingBodies& resting, Memory* memory)
      : bodies_(bodies), shapes_(shapes), resting_(resting), awake_(memory), in_tree_(memory) {}

  /// Brings the trees up to date. Several threads may call this at once. It changes nothing but speed.
  Trees trees() const;
  /// For the step alone: each awake body's box also covers where its velocity says that it was `seconds` ago.
  Trees trees_since(float seconds);

  /// Keeps queries from tidying the trees of resting bodies while those are being copied.
  [[nodiscard]] std::unique_lock<std::mutex> hold() const { return std::unique_lock(mutex_); }
  /// Call this when every body has been replaced.
  void forget();

  /// Set while a batch of queries has the world's threads.
  [[nodiscard]] std::atomic_flag& team_taken() const { return team_taken_; }

 private:
  [[nodiscard]] Bounds box_of(Slot slot, float seconds) const;
  [[nodiscard]] bool is_awake(Slot slot) const { return bodies_.is_awake(bodies_.slots[slot].index); }
  void enter(Slot slot, float seconds) const;
  void leave(Slot slot) const;
  void update_all(float seconds) const;

  Bodies& bodies_;
  const ShapeTable& shapes_;
  RestingBodies& resting_;

  mutable std::atomic_flag team_taken_;
  mutable std::mutex mutex_;
  mutable BoundsTree awake_;
  mutable Buffer<bool> in_tree_;  ///< by slot

  mutable std::uint64_t transitions_ = 0;  ///< as in `Bodies`, when the tree last held just the awake ones
  mutable double packed_size_ = 0;         ///< what `refit` gave when the tree was new
};

}  // namespace scree
