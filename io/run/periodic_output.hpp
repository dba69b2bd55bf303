// The periodic box and its stress, for --log and --stats.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scree/periodic.hpp"

namespace scree::tools {

/// These three are empty unless space is periodic. Each column starts with its comma.
std::string periodic_header(const World& world);
/// The last step's total stress and then its kinetic part, or zeros if it measured none.
std::vector<double> periodic_sample(const World& world);
/// `mean` is that of some samples.
std::string periodic_fields(const World& world, std::span<const double> mean);

/// An object, for a world whose space is periodic.
std::string periodic_json(const World& world);

}  // namespace scree::tools
