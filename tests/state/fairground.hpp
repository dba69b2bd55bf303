#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scree/checkpoint.hpp"
#include "support/worlds.hpp"

namespace scree {

/// A world with every kind of lasting state, and a script that keeps editing it. What the script does in a step follows
/// from the step's number and the world alone, so it can be taken up anywhere.
struct Fairground {
  /// There are `side` x `side` x 3 loose bodies.
  explicit Fairground(int side, std::uint64_t seed = 1, const WorldSettings& settings = {.threads = 1});
  explicit Fairground(Checkpoint loaded);

  static ResumeOptions functions(int threads = 1);

  /// The edits that come before a step.
  void edit(int step);
  /// Takes the step, and returns all that a user could see of it, as bytes.
  std::string advance();
  /// Edits and steps, from `first` up to `end`.
  std::vector<std::string> play(int first, int end);
  [[nodiscard]] std::string checkpoint() const;

  World world;
  std::vector<Character> characters;
};

/// The first place at which two plays differ, or -1.
int first_difference(const std::vector<std::string>& a, const std::vector<std::string>& b);

}  // namespace scree
