// Gathers what links two bodies: joints and disabled pairs. Their bodies may come later in the file or from a fill, so
// they are looked up only by `move_into`.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "scene/name_finder.hpp"

namespace scree::tools {

class LinkReader {
 public:
  /// Takes an item of "joints".
  void add_joint(const JsonValue& object);
  /// Takes an item of "disabled_pairs".
  void add_disabled_pair(const JsonValue& array);

  /// Whether the scene already has every body that is named.
  [[nodiscard]] bool keep_within(const Scene& scene) const;
  /// For a scene that has all of its bodies. It also checks that no two bodies, and no two joints, share a name.
  void move_into(Scene& scene);

 private:
  struct Joint {
    JointDefinition definition;
    std::array<Reference, 2> ends;
    bool has_anchor = false;
    Reference leader;  ///< of its coupling: a position among the joints, or a name
  };

  void find_leaders(Scene& scene) const;

  std::vector<Joint> joints_;
  std::vector<std::string> joint_names_;
  std::vector<std::array<Reference, 2>> pairs_;
};

}  // namespace scree::tools
