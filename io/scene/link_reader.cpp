#include "scene/link_reader.hpp"

#include "output/text.hpp"
#include "scene/joint_reader.hpp"

namespace scree::tools {
namespace {

using Ends = std::array<Reference, 2>;

Ends read_ends(const JsonValue& array, bool allows_world) {
  Ends ends;
  for (const JsonValue& value : array.pair("two bodies, each an id or a name")) {
    if (allows_world && value.is(JsonKind::Null)) continue;
    ends[value.position()] =
        read_reference(value, allows_world ? "a body's id or name, or null for the world" : "a body's id or name");
  }
  return ends;
}

std::array<BodyId, 2> find_ends(const NameFinder& finder, const Ends& ends, const std::string& place) {
  const auto find = [&](const Reference& end, const char* side) {
    return std::holds_alternative<std::monostate>(end) ? BodyId{} : scene_body(finder.find(end, place + side));
  };
  const std::array bodies{find(ends[0], "[0]"), find(ends[1], "[1]")};
  if (bodies[0] != bodies[1]) return bodies;
  if (bodies[0] == BodyId{}) throw Error(place + ": only one of the two may be null");
  throw Error(place + ": must be two different bodies, got body " + number_text(bodies[0].index) + " and itself");
}

std::string joint_place(std::size_t joint) { return "joints[" + number_text(joint) + "]"; }

}  // namespace

void LinkReader::add_joint(const JsonValue& object) {
  joints_.push_back({.definition = read_joint(object),
                     .ends = read_ends(object.at("bodies"), true),
                     .has_anchor = object.find("anchor") || object.find("anchors") || object.find("frames")});
  if (const auto coupling = object.find("coupling"))
    joints_.back().leader = read_reference(coupling->at("leader"), "a joint's name, or its position among the joints");
  if (const auto name = object.find("name")) {
    joint_names_.resize(joints_.size());
    joint_names_.back() = name->string();
  }
}

void LinkReader::add_disabled_pair(const JsonValue& array) { pairs_.push_back(read_ends(array, false)); }

bool LinkReader::keep_within(const Scene& scene) const {
  std::vector<Reference> all;
  for (const Joint& joint : joints_) all.insert(all.end(), joint.ends.begin(), joint.ends.end());
  for (const Ends& ends : pairs_) all.insert(all.end(), ends.begin(), ends.end());
  return has_bodies(scene, all);
}

void LinkReader::find_leaders(Scene& scene) const {
  const NameFinder finder = NameFinder::of_joints(scene);
  for (std::size_t follower = 0; follower < joints_.size(); ++follower) {
    if (std::optional<JointCoupling>& coupling = scene.joints[follower].coupling)
      coupling->leader = scene_joint(finder.find(joints_[follower].leader, joint_place(follower) + ".coupling.leader"));
  }
}

void LinkReader::move_into(Scene& scene) {
  const NameFinder finder = NameFinder::of_bodies(scene);
  scene.joints.reserve(joints_.size());
  for (Joint& joint : joints_) {
    const auto [first, second] = find_ends(finder, joint.ends, joint_place(scene.joints.size()) + ".bodies");
    joint.definition.first = first;
    joint.definition.second = second;
    if (!joint.has_anchor) joint.definition.anchor = scene.bodies[(second == BodyId{} ? first : second).index].position;
    scene.joints.push_back(joint.definition);
  }
  for (const Ends& ends : pairs_) {
    scene.disabled_pairs.push_back(
        find_ends(finder, ends, "disabled_pairs[" + number_text(scene.disabled_pairs.size()) + "]"));
  }
  scene.names.joints = std::move(joint_names_);
  find_leaders(scene);
}

}  // namespace scree::tools
