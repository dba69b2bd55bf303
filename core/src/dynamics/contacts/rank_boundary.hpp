// What the phases of a step know of other MPI ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/contacts/link.hpp"
#include "model/bodies/box_totals.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "parallel/union_find.hpp"

namespace scree {

/// What an island's bodies demand of the step. These are whole numbers, so the order of a sum does not matter.
struct IslandTotals {
  std::uint64_t sag = 0;
  std::uint64_t sag_in_parts = 0;  ///< what would be left of it at the next level
  std::uint64_t turn = 0;
  std::uint32_t bodies = 0;  ///< without ghosts
  std::uint32_t sagging = 0;
  std::uint32_t rocking = 0;
  std::uint32_t struck = 0;

  /// Calls add(each of its sums, the same one of `more`).
  template <class Add>
  void take_in(const IslandTotals& more, const Add& add) {
    using T = IslandTotals;
    for (std::uint64_t T::*sum : {&T::sag, &T::sag_in_parts, &T::turn}) add(this->*sum, more.*sum);
    for (std::uint32_t T::*sum : {&T::bodies, &T::sagging, &T::rocking, &T::struck}) add(this->*sum, more.*sum);
  }
  void operator+=(const IslandTotals& more) {
    take_in(more, [](auto& total, auto part) { total += part; });
  }
};

/// The passes of the solver that need a halo exchange.
enum class HaloPass : std::uint8_t {
  Prepare,   ///< changes `free_velocity`
  Solve,     ///< leaves the solved velocities in `free_velocity`, and the relaxed ones in `velocity`
  Bounce,    ///< changes `velocity`
  Separate,  ///< changes `displacement`, and tells the owners of their bodies' sags
};

/// A *ghost* is a copy of another rank's body. The contacts between ghosts and this rank's bodies are solved here, on
/// *stand-ins*: solver bodies that get their velocities from the owners in each halo exchange.
class RankBoundary {
 public:
  enum class Role : std::uint8_t {
    Inner,
    Boundary,  ///< this rank's own, and it may have a stand-in here or on a neighbour
    Ghost,
  };

  RankBoundary() = default;
  RankBoundary(const RankBoundary&) = delete;
  RankBoundary& operator=(const RankBoundary&) = delete;
  virtual ~RankBoundary() = default;

  /// Fills in `roles` and clears `tiles`, once the body indices are final.
  virtual void find_roles() = 0;
  /// Fills in the links and the stand-ins, once the contacts are found.
  virtual void find_links(const ContactStore& contacts, std::uint32_t first_free_body) = 0;
  /// Whether this rank has a part in the exchanges for `Bounce`. It is known after `Prepare`.
  [[nodiscard]] virtual bool is_bouncy() const = 0;

  // A halo exchange is these four calls. Between the first and the last, nothing else may change a boundary body.
  virtual void send_bodies(HaloPass pass, const SolverBodies& solver) = 0;
  virtual void receive_bodies(HaloPass pass, SolverBodies& solver) = 0;
  virtual void send_changes(HaloPass pass, const SolverBodies& solver) = 0;
  virtual void receive_changes(HaloPass pass, SolverBodies& solver) = 0;
  /// Adds what relaxing did in the last `Solve`, for when the bodies have advanced.
  virtual void apply_relaxation(SolverBodies& solver) = 0;

  // Refinement. Every rank must make these calls in the same order.
  /// The bitwise or of all ranks' flags.
  virtual unsigned flags_of_all_ranks(unsigned own) = 0;
  /// Gives each local piece of an island that crosses ranks the totals of the whole. They are indexed by root.
  virtual void sum_islands(UnionFind& islands, std::span<IslandTotals> totals) = 0;
  /// Overwrites each ghost's value with its owner's. They go by body index.
  virtual void copy_to_ghosts(std::span<std::byte> values) = 0;
  /// The boundary for the parts of this step, whose bodies are now the only awake ones. It lasts until the next call.
  virtual RankBoundary& for_parts() = 0;
  /// Gives the ghosts their owners' poses and velocities.
  virtual void update_ghosts(Bodies& bodies) = 0;

  /// Gives every rank the same sums for the whole of a periodic box.
  virtual void sum_over_ranks(BoxTotals& totals) = 0;

  [[nodiscard]] bool has_role(std::uint32_t body, Role role) const {
    return body < roles.size() && roles[body] == role;
  }

  std::vector<Role> roles;          ///< by awake body index
  std::vector<std::uint8_t> tiles;  ///< the narrow phase sets those that have a contact with a ghost
  std::vector<Link> links;          ///< between stand-ins
  std::uint32_t first_stand_in = 0;
  std::uint32_t stand_ins = 0;
  bool has_demands = true;  ///< false only if no body of any rank has a `Demand` as the step begins
};

}  // namespace scree
