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

}  // namespace scree
