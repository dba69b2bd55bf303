#include "scene/link_reader.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "output/text.hpp"
#include "scene/joint_reader.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

using End = LinkReader::End;

std::array<End, 2> read_ends(const JsonValue& array, bool allows_world) {
  std::array<End, 2> ends;
  for (const JsonValue& value : array.pair("two bodies, each an id or a name")) {
    End& end = ends[value.position()];
    if (value.is(JsonKind::String)) {
      end = std::string(value.string());
    } else if (value.is(JsonKind::Number)) {
      end = value.whole(0, limits::bodies);
    } else if (!value.is(JsonKind::Null) || !allows_world) {
      value.fail_expecting(allows_world ? "a body's id or name, or null for the world" : "a body's id or name");
    }
  }
  return ends;
}

/// The positions of the names that are not empty, in alphabetical order. Throws `Error` if two are the same.
std::vector<std::size_t> sorted_by_name(std::span<const std::string> names,
                                        const std::function<std::string(std::size_t)>& place_of) {
  std::vector<std::size_t> named;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) named.push_back(i);
  }
  std::sort(named.begin(), named.end(),
            [&](std::size_t a, std::size_t b) { return std::tie(names[a], a) < std::tie(names[b], b); });
  const auto twin = std::adjacent_find(named.begin(), named.end(),
                                       [&](std::size_t a, std::size_t b) { return names[a] == names[b]; });
  if (twin == named.end()) return named;
  throw Error(place_of(twin[1]) + ".name: " + in_quotes(names[*twin]) + " is already used by " + place_of(*twin));
}

class BodyFinder {
 public:
  explicit BodyFinder(const Scene& scene)
      : count_(scene.bodies.size()),
        names_(scene.names.bodies),
        sorted_(sorted_by_name(names_, [&](std::size_t body) { return scene.places.of_body(body); })) {}

  [[nodiscard]] std::array<BodyId, 2> find(const std::array<End, 2>& ends, const std::string& place) const {
    const std::array bodies{find(ends[0], place + "[0]"), find(ends[1], place + "[1]")};
    if (bodies[0] != bodies[1]) return bodies;
    if (bodies[0] == BodyId{}) throw Error(place + ": only one of the two may be null");
    throw Error(place + ": must be two different bodies, got body " + number_text(bodies[0].index) + " and itself");
  }

 private:
  [[nodiscard]] BodyId find(const End& end, const std::string& place) const {
    if (const auto* id = std::get_if<std::uint64_t>(&end)) {
      if (*id < count_) return scene_body(*id);
      throw Error(place + ": there is no body " + number_text(*id) + "; the scene has " + count_text(count_) +
                  ", with ids from 0");
    }
    const auto* name = std::get_if<std::string>(&end);
    if (name == nullptr) return {};
    const auto found =
        std::partition_point(sorted_.begin(), sorted_.end(), [&](std::size_t body) { return names_[body] < *name; });
    if (found != sorted_.end() && names_[*found] == *name) return scene_body(*found);
    std::vector<std::string_view> choices;
    choices.reserve(sorted_.size());
    for (const std::size_t body : sorted_) choices.push_back(names_[body]);
    throw Error(place + ": no body is named " + in_quotes(*name) + suggestion(*name, choices));
  }

  std::size_t count_;
  std::span<const std::string> names_;
  std::vector<std::size_t> sorted_;
};

std::string joint_place(std::size_t joint) { return "joints[" + number_text(joint) + "]"; }

}  // namespace

void LinkReader::add_joint(const JsonValue& object) {
  joints_.push_back({.definition = read_joint(object),
                     .ends = read_ends(object.at("bodies"), true),
                     .has_anchor = object.find("anchor") || object.find("anchors") || object.find("frames")});
  if (const auto coupling = object.find("coupling")) {
    const JsonValue leader = coupling->at("leader");
    if (!leader.is(JsonKind::String) && !leader.is(JsonKind::Number))
      leader.fail_expecting("a joint's name, or its position among the joints");
    joints_.back().leader =
        leader.is(JsonKind::String) ? End(std::string(leader.string())) : End(leader.whole(0, limits::bodies));
  }
  if (const auto name = object.find("name")) {
    joint_names_.resize(joints_.size());
    joint_names_.back() = name->string();
  }
}

void LinkReader::add_disabled_pair(const JsonValue& array) { pairs_.push_back(read_ends(array, false)); }

bool LinkReader::keep_within(const Scene& scene) const {
  if (joints_.empty() && pairs_.empty()) return true;
  const std::set<std::string_view> names(scene.names.bodies.begin(), scene.names.bodies.end());
  const auto is_known = [&](const End& end) {
    if (const auto* id = std::get_if<std::uint64_t>(&end)) return *id < scene.bodies.size();
    const auto* name = std::get_if<std::string>(&end);
    return name == nullptr || names.contains(*name);
  };
  const auto are_known = [&](const std::array<End, 2>& ends) { return std::ranges::all_of(ends, is_known); };
  return std::ranges::all_of(joints_, are_known, &Joint::ends) && std::ranges::all_of(pairs_, are_known);
}

void LinkReader::find_leaders(Scene& scene) const {
  const std::vector<std::size_t> sorted = sorted_by_name(joint_names_, joint_place);
  for (std::size_t follower = 0; follower < joints_.size(); ++follower) {
    std::optional<JointCoupling>& coupling = scene.joints[follower].coupling;
    if (!coupling) continue;
    const std::string place = joint_place(follower) + ".coupling.leader";
    if (const auto* name = std::get_if<std::string>(&joints_[follower].leader)) {
      const auto found = std::partition_point(sorted.begin(), sorted.end(),
                                              [&](std::size_t joint) { return joint_names_[joint] < *name; });
      if (found == sorted.end() || joint_names_[*found] != *name) {
        const std::vector<std::string_view> choices(joint_names_.begin(), joint_names_.end());
        throw Error(place + ": no joint is named " + in_quotes(*name) + suggestion(*name, choices));
      }
      coupling->leader = scene_joint(*found);
    } else {
      const auto leader = std::get<std::uint64_t>(joints_[follower].leader);
      if (leader >= joints_.size())
        throw Error(place + ": there is no joint " + number_text(leader) + "; the scene has " +
                    count_text(joints_.size()) + ", counted from 0");
      coupling->leader = scene_joint(leader);
    }
  }
}

void LinkReader::move_into(Scene& scene) {
  const BodyFinder finder(scene);
  scene.joints.reserve(joints_.size());
  for (Joint& joint : joints_) {
    const auto [first, second] = finder.find(joint.ends, joint_place(scene.joints.size()) + ".bodies");
    joint.definition.first = first;
    joint.definition.second = second;
    if (!joint.has_anchor) joint.definition.anchor = scene.bodies[(second == BodyId{} ? first : second).index].position;
    scene.joints.push_back(joint.definition);
  }
  for (const std::array<End, 2>& ends : pairs_) {
    scene.disabled_pairs.push_back(
        finder.find(ends, "disabled_pairs[" + number_text(scene.disabled_pairs.size()) + "]"));
  }
  find_leaders(scene);
  scene.names.joints = std::move(joint_names_);
}

}  // namespace scree::tools
