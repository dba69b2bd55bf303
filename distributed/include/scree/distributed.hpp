// One simulation across the ranks of an MPI communicator. See docs/distributed.md.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/checkpoint.hpp"
#include "scree/events.hpp"
#include "scree/global_id.hpp"
#include "scree/world.hpp"

namespace scree::distributed {

/// What this rank has sent so far.
struct Traffic {
  std::uint64_t messages = 0;  ///< to single ranks
  std::uint64_t bytes = 0;     ///< in those
  std::uint64_t collectives = 0;
  std::uint64_t ghosts = 0;      ///< summed over the steps
  std::uint64_t migrations = 0;  ///< bodies that have left
  std::uint64_t rebalances = 0;
};

/// Makes the worlds of several ranks the parts of one. They must have the same settings, and be given the same shapes
/// in the same order.
///
/// Every rank must make the calls marked *collective*, in the same order. If one of those fails on any rank, it throws
/// on all, with one message. After that only `save` may be tried again: any other failure leaves the domain unusable.
/// MPI is called only from the calling thread.
class Domain {
 public:
  /// Collective. The world must outlive the domain, and be stepped only through it.
  Domain(MPI_Comm communicator, World& world);
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;
  ~Domain();

  /// Every body that you add to the world needs an id before the next collective call. Add a dynamic body on any one
  /// rank, along with those that it is jointed to. Add a static or kinematic one on all, with the same id.
  /// A body that you remove from the world needs no call here.
  void enrol(BodyId body, GlobalId id);

  /// Collective, and otherwise as `World::step`. Bodies may change ranks at its start. If `dt` is too long for a
  /// trajectory, every rank refuses the step, and the domain can still be used.
  void step(float dt, int substeps = World::default_substeps);
  /// Collective. Repartitions space and moves the bodies to their ranks, as a step does when the load has drifted.
  void rebalance();

  [[nodiscard]] Tenure tenure(BodyId body) const;
  [[nodiscard]] GlobalId id_of(BodyId body) const;
  /// The body with this id, if this rank holds it in any way.
  [[nodiscard]] std::optional<BodyId> find(GlobalId id) const;
  /// The best rank on which to add a body. Every rank gives the same answer.
  [[nodiscard]] int rank_at(const Position& position) const;
  [[nodiscard]] Traffic traffic() const;

  /// Collective. As `contact_load`, for bodies that this rank owns, but with the contacts that other ranks solved.
  [[nodiscard]] std::vector<ContactLoad> contact_loads(std::span<const BodyId> bodies);

  /// Collective. All ranks write their bodies into one file, which then replaces the old one atomically. The attachment
  /// is rank 0's.
  void save(const std::filesystem::path& path, std::string_view attachment = {});
  /// Collective. Replaces each rank's world with its part of what any number of ranks saved. Returns the attachment.
  std::string load(const std::filesystem::path& path, const ResumeOptions& options = {});

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace scree::distributed
