// Keeps each body on the rank whose cell it is in, and the ranks' loads even.
#pragma once

#include "partition.hpp"

namespace scree::distributed {

class LoadBalancer {
 public:
  /// Collective. Repartitions if `must_cut` is set or the load has drifted, and migrates the bodies that have left
  /// their cell.
  void run(bool must_cut, Subdomain& subdomain, Partition& partition, MpiProcessGroup& group);

 private:
  [[nodiscard]] bool has_drifted(double imbalance);

  bool has_just_cut_ = false;
  double best_imbalance_ = 1;  ///< the least since the last cut
};

}  // namespace scree::distributed
