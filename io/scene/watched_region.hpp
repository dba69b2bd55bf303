#pragma once

#include <span>
#include <string>
#include <vector>

#include "scree/regions.hpp"

namespace scree::tools {

/// An item of "regions".
struct WatchedRegion {
  std::string name;
  SampleRegion region;
  Vector3<double> flow;    ///< kg/s along x, y and z, in the last step
  Vector3<double> passed;  ///< kg, so far

  void count_step(const Vector3<double>& mass, double dt) {
    flow = mass / dt;
    passed += mass;
  }
};

inline std::vector<SampleRegion> places_of(std::span<const WatchedRegion> watched) {
  std::vector<SampleRegion> regions;
  for (const WatchedRegion& each : watched) regions.push_back(each.region);
  return regions;
}

}  // namespace scree::tools
