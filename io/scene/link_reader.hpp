// Gathers what links two bodies: joints and disabled pairs. Their bodies may come later in the file or from a fill, so
// they are looked up only by `move_into`.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "input/json_value.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

class LinkReader {
 public:
  /// The world, an id or a name.
  using End = std::variant<std::monostate, std::uint64_t, std::string>;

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
    std::array<End, 2> ends;
    bool has_anchor = false;
    End leader;  ///< of its coupling: a position among the joints, or a name
  };

  void find_leaders(Scene& scene) const;

  std::vector<Joint> joints_;
  std::vector<std::string> joint_names_;
  std::vector<std::array<End, 2>> pairs_;
};

}  // namespace scree::tools
