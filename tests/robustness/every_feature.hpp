// A scene that uses every feature of the library, for comparing builds and machines. It calls no library trigonometry.
#pragma once

#include <cstdint>
#include <iosfwd>

#include "scree/checkpoint.hpp"

namespace scree {

/// Plays the scene, and returns a digest of every state, event and answer. Half way, it writes a checkpoint.
/// Throws `std::logic_error` if something that the scene is there for did not happen.
std::uint64_t play_every_feature(const ResumeOptions& execution, std::ostream& checkpoint);
/// Plays the second half, from that checkpoint, and returns the same.
std::uint64_t resume_every_feature(ResumeOptions execution, std::istream& checkpoint);

/// A part of that scene, in a world of its own. Beads of three materials are shaken under a lid in a periodic box, and
/// then sheared. Returns the state's hash.
std::uint64_t play_with_grains(const WorldSettings& settings);

}  // namespace scree
