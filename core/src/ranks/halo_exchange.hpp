#pragma once

#include <memory>
#include <vector>

#include "dynamics/contacts/rank_boundary.hpp"
#include "ranks/ghosts.hpp"

namespace scree::distributed {

/// Sends boundary bodies to the ranks that solve their contacts, and adds up the changes that come back.
///
/// A body that one rank uses is sent with its whole mass, so the rank boundary is one more colour of the solver's. One
/// that k ranks use is split into k equal parts (mass splitting: Tonge, Benevolenski and Voroshilov, 2012). Either way
/// each impulse acts equally on two bodies, and momentum is conserved.
class HaloExchange : public RankBoundary {
 public:
  HaloExchange(const Bodies& bodies, ProcessGroup& group, Team& team) : bodies_(bodies), group_(group), team_(team) {}

  /// Leaves out the bodies that are not awake, and the neighbours that then have none.
  void set_halo(const Halo& halo);

  void find_roles() override;
  void find_links(const ContactStore& contacts, std::uint32_t first_free_body) override;
  [[nodiscard]] bool is_bouncy() const override;

  void send_bodies(HaloPass pass, const SolverBodies& solver) override;
  void receive_bodies(HaloPass pass, SolverBodies& solver) override;
  void send_changes(HaloPass pass, const SolverBodies& solver) override;
  void receive_changes(HaloPass pass, SolverBodies& solver) override;
  void apply_relaxation(SolverBodies& solver) override;

  unsigned flags_of_all_ranks(unsigned own) override { return group_.reduce_flags(own); }
  void sum_islands(UnionFind& islands, std::span<IslandTotals> totals) override;
  void copy_to_ghosts(std::span<std::byte> values) override;
  RankBoundary& for_parts() override;
  void update_ghosts(Bodies& bodies) override;
  void sum_over_ranks(BoxTotals& totals) override;

 private:
  /// The record of one body in a message. Its owner sends the velocity, and then the displacement, or the frame for
  /// `Prepare`. The answer has the change that the pass made, and then what relaxing did, or the sag for `Separate`.
  struct Twists {
    Twist first;
    Twist second;
  };

  /// Own bodies that have stand-ins on one rank. That may be this one, for its own side of its contacts with ghosts.
  struct Export {
    int rank = 0;
    std::vector<BodyIndex> indices;
    bool is_bouncy = false;
    ProcessGroup::Ticket ticket = 0;
    std::vector<Twists> changes;
  };
  /// The stand-ins here for the bodies of one rank.
  struct Import {
    int rank = 0;
    std::uint32_t first = 0;         ///< the solver body of the first
    std::vector<BodyIndex> indices;  ///< of the bodies, or of their ghosts
    ProcessGroup::Ticket ticket = 0;
    std::vector<Twists> bodies;
  };

  void add_import(int rank, std::vector<BodyIndex> indices);
  void receive_requests();
  template <class Read, class Write>
  void send_to_ghosts(const Read& read, const Write& write);
  void add_changes(const Export& outgoing, Twist Twists::*which, Buffer<Twist>& twists) const;
  [[nodiscard]] bool has_imports_for(HaloPass pass) const { return pass != HaloPass::Bounce || has_bouncy_links_; }

  const Bodies& bodies_;
  ProcessGroup& group_;
  Team& team_;
  Halo halo_;
  std::unique_ptr<HaloExchange> for_parts_;
  std::span<const Degree> degrees_;
  std::vector<Export> exports_;
  std::vector<Import> imports_;
  std::vector<std::uint32_t> stand_in_of_;  ///< by body index
  std::vector<std::uint16_t> users_;        ///< by body index: how many ranks have a stand-in for the body
  bool has_bouncy_links_ = false;
};

}  // namespace scree::distributed
