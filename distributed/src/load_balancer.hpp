// Keeps each body on the rank whose cell it is in, and the ranks' loads even.
#pragma once

#include "partition.hpp"

namespace scree::distributed {

class LoadBalancer {
 public:
  /// Collective. Cuts space afresh if it is told to or the load has drifted, and migrates the bodies that are outside.
  void run(bool must_cut, Subdomain& subdomain, Partition& partition, MpiProcessGroup& group);

 private:
  [[nodiscard]] bool has_drifted(double imbalance);

  bool has_just_cut_ = false;
  double best_imbalance_ = 1;  ///< the least since the last cut
};

}  // namespace scree::distributed
