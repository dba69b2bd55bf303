// Where a step meets other processes. The core knows only this interface; distributed/ has the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bodies/solver_bodies.hpp"
#include "contacts/contact_store.hpp"
#include "contacts/link.hpp"
#include "parallel/union_find.hpp"

namespace scree {

/// What an island's bodies demand of the step. These are whole numbers, so the order of a sum does not matter.
struct IslandTotals {
  std::uint64_t sag = 0;
  std::uint64_t turn = 0;
  std::uint32_t bodies = 0;  ///< without ghosts
  std::uint32_t rocking = 0;
};

/// A *ghost* is a copy of another process's body. The contacts between ghosts and this process's bodies are solved
/// here, on *stand-ins*: solver bodies that are borrowed from their owners for one trip at a time.
class Seam {
 public:
  enum class Role : std::uint8_t {
    Inner,
    Rim,  ///< this process's own, and it may be lent
    Ghost,
  };

  enum class Trip : std::uint8_t {
    Prepare,   ///< changes the marks
    Solve,     ///< leaves the solved velocities in the marks, and the relaxed ones in the velocities
    Bounce,    ///< changes the velocities
    Separate,  ///< changes the travel
  };

  Seam() = default;
  Seam(const Seam&) = delete;
  Seam& operator=(const Seam&) = delete;
  virtual ~Seam() = default;

  /// Fills in `roles` and clears `tiles`, once the rows are settled.
  virtual void find_roles(const Bodies& bodies) = 0;
  /// Fills in the links and the stand-ins, once the contacts are found.
  virtual void find_links(const Bodies& bodies, const ContactStore& contacts, std::uint32_t first_free_body) = 0;
  /// Whether this process has a part in trips of the kind `Bounce`. It is known after `Prepare`.
  [[nodiscard]] virtual bool is_bouncy() const = 0;

  // The four legs of a trip. Between the first and the last, nothing else may change a body of the rim.
  virtual void lend(Trip trip, const SolverBodies& solver) = 0;
  virtual void borrow(Trip trip, SolverBodies& solver) = 0;
  virtual void give_back(Trip trip, const SolverBodies& solver) = 0;
  virtual void collect(Trip trip, SolverBodies& solver) = 0;
  /// Adds what relaxing did in the last `Solve`, for when the bodies have advanced.
  virtual void collect_relaxation(SolverBodies& solver) = 0;

  // Refinement. Every rank must make these calls in the same order.
  /// The bitwise or of all ranks' flags.
  virtual unsigned flags_of_all_ranks(unsigned own) = 0;
  /// Gives each local piece of an island that crosses ranks the totals of the whole. They are indexed by root.
  virtual void sum_islands(UnionFind& islands, std::span<IslandTotals> totals) = 0;
  /// Overwrites each ghost's value with its owner's. They are indexed by row.
  virtual void copy_to_ghosts(std::span<std::byte> values) = 0;
  /// The boundary for the parts of this step, whose bodies are now the only awake ones. It lasts until the next call.
  virtual Seam& for_parts() = 0;
  /// Gives the ghosts their owners' poses and velocities.
  virtual void update_ghosts(Bodies& bodies) = 0;

  [[nodiscard]] bool has_role(std::uint32_t body, Role role) const {
    return body < roles.size() && roles[body] == role;
  }

  std::vector<Role> roles;          ///< by awake row
  std::vector<std::uint8_t> tiles;  ///< the narrow phase sets those that have a contact with a ghost
  std::vector<Link> links;          ///< between stand-ins
  std::uint32_t first_stand_in = 0;
  std::uint32_t stand_ins = 0;
  bool has_demands = true;  ///< false only if no body of any rank has a `Demand` as the step begins
};

}  // namespace scree
