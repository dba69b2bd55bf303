#pragma once

#include <memory>
#include <vector>

#include "contacts/seam.hpp"
#include "ghosts.hpp"

namespace scree::distributed {

/// Lends bodies to the ranks that solve their contacts, and adds up what comes back.
///
/// A body that one rank uses is lent with its whole mass, so a border is one more colour of the solver's. One that k
/// ranks use is split into k equal parts (mass splitting: Tonge, Benevolenski and Voroshilov, 2012). Either way each
/// impulse acts equally on two bodies, and momentum is conserved.
class Loans : public Seam {
 public:
  Loans(const Bodies& bodies, Channel& channel) : bodies_(bodies), channel_(channel) {}

  /// Leaves out the bodies that are not awake, and the neighbours that then have none.
  void set_halo(const Halo& halo);

  void find_roles(const Bodies& bodies) override;
  void find_links(const Bodies& bodies, const ContactStore& contacts, std::uint32_t first_free_body) override;
  [[nodiscard]] bool is_bouncy() const override;

  void lend(Trip trip, const SolverBodies& solver) override;
  void borrow(Trip trip, SolverBodies& solver) override;
  void give_back(Trip trip, const SolverBodies& solver) override;
  void collect(Trip trip, SolverBodies& solver) override;
  void collect_relaxation(SolverBodies& solver) override;

  unsigned flags_of_all_ranks(unsigned own) override { return channel_.reduce_flags(own); }
  void sum_islands(UnionFind& islands, std::span<IslandTotals> totals) override;
  void copy_to_ghosts(std::span<std::byte> values) override;
  Seam& for_parts() override;
  void update_ghosts(Bodies& bodies) override;

 private:
  /// Out, a body's velocity and its travel, or its frame for `Prepare`. Back, two changes; but for `Separate` the
  /// second has only the sag, in its spare place.
  struct Twists {
    Twist first;
    Twist second;
  };

  // This rank is both a borrower and a lender to itself, for its own side of its contacts with ghosts.
  struct Borrower {
    int rank = 0;
    std::vector<Row> rows;
    bool is_bouncy = false;
    Channel::Ticket ticket = 0;
    std::vector<Twists> changes;
  };
  struct Lender {
    int rank = 0;
    std::uint32_t first = 0;  ///< stand-in
    std::vector<Row> rows;    ///< here
    Channel::Ticket ticket = 0;
    std::vector<Twists> lent;
  };

  void claim(int rank, std::vector<Row> rows);
  void hear_claims();
  template <class Read, class Write>
  void send_to_ghosts(const Read& read, const Write& write);
  void add_changes(const Borrower& borrower, Twist Twists::*which, Buffer<Twist>& twists) const;
  [[nodiscard]] bool goes_on(Trip trip) const { return trip != Trip::Bounce || has_bouncy_links_; }

  const Bodies& bodies_;
  Channel& channel_;
  Halo halo_;
  std::unique_ptr<Loans> for_parts_;
  std::span<const Degree> degrees_;
  std::vector<Borrower> borrowers_;
  std::vector<Lender> lenders_;
  std::vector<std::uint32_t> stand_in_of_;  ///< by row
  std::vector<std::uint16_t> users_;        ///< by row
  bool has_bouncy_links_ = false;
};

}  // namespace scree::distributed
