// Keeps each body on the rank whose cell it is in, and the ranks' loads even.
#pragma once

#include "cuts.hpp"
#include "share.hpp"

namespace scree::distributed {

class Migration {
 public:
  Migration(Share& share, Cuts& cuts, Channel& channel) : share_(share), cuts_(cuts), channel_(channel) {}

  /// Collective. Cuts space afresh if it is told to or the load has drifted, and sends on the bodies that are outside.
  void run(bool must_cut);

 private:
  [[nodiscard]] float weight_of(Row row) const;
  [[nodiscard]] double load() const;
  [[nodiscard]] bool has_drifted(double imbalance);
  void cut();
  void move_bodies();

  Share& share_;
  Cuts& cuts_;
  Channel& channel_;
  bool has_just_cut_ = false;
  double best_imbalance_ = 1;  ///< the least since the last cut
};

}  // namespace scree::distributed
