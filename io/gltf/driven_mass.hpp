// The effective mass that a drive in `acceleration` mode acts on.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "gltf/bodies.hpp"
#include "gltf/joint_rules.hpp"

namespace scree::tools::gltf {

/// The node that gives a joint one of its frames, and what that node is fixed in.
struct End {
  const Node& node;
  const Assembly* assembly = nullptr;  ///< none for the world

  [[nodiscard]] BodyId body() const { return assembly != nullptr ? scene_body(assembly->bodies.front()) : BodyId{}; }
  [[nodiscard]] bool is_dynamic() const { return assembly != nullptr && assembly->whole.motion == Motion::Dynamic; }
};

struct FileJoint {
  End first;
  End second;
  JointRules rules;
};

class DrivenMasses {
 public:
  /// The joints must outlive it. Only their limits are looked at.
  explicit DrivenMasses(std::span<const FileJoint> joints);

  /// The force or torque that gives one axis of a joint a unit of acceleration at the starting pose, while the locked
  /// axes of it and of the joints around it hold, and all other axes are free.
  [[nodiscard]] double of(const FileJoint& joint, bool is_angular, std::size_t axis) const;

 private:
  [[nodiscard]] std::vector<const FileJoint*> joints_around(const FileJoint& joint) const;

  std::map<const Assembly*, std::vector<const FileJoint*>> joints_of_;  ///< of each dynamic body
};

}  // namespace scree::tools::gltf
