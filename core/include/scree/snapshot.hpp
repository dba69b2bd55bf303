// Saving a world in memory, and going back to it.
#pragma once

#include <memory>
#include <span>

#include "scree/character.hpp"
#include "scree/world.hpp"

namespace scree {

/// Everything that a world's future depends on, and the last step's events. Saving and restoring cost what has changed,
/// since snapshots share the rest. Geometry and functions are shared with the world too. It may outlive the world. That
/// world's memory resource must outlive it, and every world that it has been restored to.
class SCREE_API Snapshot {
 public:
  /// Holds nothing.
  Snapshot();
  explicit Snapshot(const World& world, std::span<const Character> characters = {});
  Snapshot(Snapshot&&) noexcept;
  Snapshot& operator=(Snapshot&&) noexcept;
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  /// Replaces what it holds, in the memory that it already has. It only reads the world.
  void save(const World& world, std::span<const Character> characters = {});
  /// Makes any world what the saved one was, handles and settings too. The world keeps its own threads, instruction set
  /// and memory. If memory runs out, it is left as it was. Several worlds may be restored at once.
  void restore(World& world) const;

  [[nodiscard]] bool empty() const;
  /// As they were saved, to be copied over your own.
  [[nodiscard]] std::span<const Character> characters() const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace scree
