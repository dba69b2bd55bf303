#include "scene/timeline_reader.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/schema/equipment.hpp"
#include "output/text.hpp"
#include "scene/body_reader.hpp"
#include "scene/field_reader.hpp"
#include "scene/joint_reader.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

using ChangeKind = Change::Kind;

/// The key that marks each kind of change, in the order of `Change::Kind`.
constexpr std::array<std::string_view, 5> leading_keys{"remove", "add", "body", "joint", "gravity"};

double read_time(const JsonValue& object) {
  const JsonValue time = object.at("time");
  static_cast<void>(time.not_negative());
  return time.number();
}

void read_trajectory(const JsonValue& object, BodyChange& change) {
  static const auto keys = keys_of<Trajectory>({"keyframes"});
  object.expect_keys(keys);
  read_fields(object, change.trajectory.emplace());
  if (object.find("angular_speed") || object.find("angular_amplitude")) {
    for (const std::string_view key : {"axis", "point"}) static_cast<void>(object.at(key));
  }
  const auto keyframes = object.find("keyframes");
  if (!keyframes) return;
  for (const JsonValue item : keyframes->expect(JsonKind::Array)) {
    item.expect_keys({"time", "position", "orientation"});
    WrittenKeyframe& keyframe = change.keyframes.emplace_back(WrittenKeyframe{read_time(item)});
    if (const auto position = item.find("position")) keyframe.position = position->point();
    if (const auto orientation = item.find("orientation")) keyframe.orientation = orientation->rotation();
  }
}

BodyChange read_body_change(const JsonValue& object) {
  object.expect_keys({"time", "body", "velocity", "angular_velocity", "surface_velocity", "force", "torque",
                      "trajectory", "hold_force"});
  if (object.size() == 2) object.fail(R"(changes nothing; give a key such as "velocity" or "force")");
  BodyChange change = read_equipment(object).value_or(BodyChange{});
  if (const auto velocity = object.find("velocity")) change.velocity = velocity->vector();
  if (const auto spin = object.find("angular_velocity")) change.angular_velocity = spin->vector();
  if (const auto belt = object.find("surface_velocity")) change.surface_velocity = belt->vector();
  return change;
}

ChangeKind kind_of_change(const JsonValue& object) {
  const auto is_given = [&](std::string_view key) { return object.find(key).has_value(); };
  object.expect_keys({"time", "remove", "add", "body", "joint", "gravity", "velocity", "angular_velocity",
                      "surface_velocity", "force", "torque", "trajectory", "hold_force", "motor", "axis"});
  if (std::ranges::count_if(leading_keys, is_given) != 1)
    object.fail(R"(must have exactly one of "remove", "add", "body", "joint" and "gravity")");
  return static_cast<ChangeKind>(std::ranges::find_if(leading_keys, is_given) - leading_keys.begin());
}

/// Follows which body each name stands for, as bodies come and go.
class Cast {
 public:
  explicit Cast(const Scene& scene) : finder_(NameFinder::of_bodies(scene)) {}

  void add(const Change& change, std::uint64_t position, const std::string& place) {
    if (change.name.empty()) return;
    const std::optional<Actor> earlier = named(change.name);
    if (earlier && !removed_.contains(*earlier))
      throw Error(place + ".name: " + in_quotes(change.name) + " is already used by a body that is there at that time");
    added_[change.name] = position;
  }

  void find(const Reference& reference, Change& change, const std::string& place) {
    const auto* const name = std::get_if<std::string>(&reference);
    const std::optional<Actor> known = name != nullptr ? named(*name) : std::nullopt;
    const Actor actor = known ? *known : Actor{false, finder_.find(reference, place)};
    if (const auto removal = removed_.find(actor); removal != removed_.end())
      throw Error(place + ": timeline[" + number_text(removal->second) + "] has removed it by then");
    if (change.kind == ChangeKind::Remove) removed_[actor] = change.number;
    std::tie(change.is_of_added, change.target) = actor;
  }

 private:
  /// As `is_of_added` and `target` in a `Change`.
  using Actor = std::pair<bool, std::uint64_t>;

  [[nodiscard]] std::optional<Actor> named(const std::string& name) const {
    if (const auto added = added_.find(name); added != added_.end()) return Actor{true, added->second};
    const std::optional<std::size_t> id = finder_.find_name(name);
    return id ? std::optional(Actor{false, *id}) : std::nullopt;
  }

  NameFinder finder_;
  std::map<std::string, std::uint64_t> added_;
  std::map<Actor, std::uint64_t> removed_;  ///< by which item of the file
};

}  // namespace

std::optional<BodyChange> read_equipment(const JsonValue& body) {
  std::optional<BodyChange> change;
  const auto edit = [&]() -> BodyChange& { return change ? *change : change.emplace(); };
  for (const JsonValue value : body) {
    const std::string_view key = value.key();
    if (key == "force") edit().force = value.vector();
    if (key == "torque") edit().torque = value.vector();
    if (key == "trajectory" && value.is(JsonKind::Null)) edit().ends_trajectory = true;
    if (key == "trajectory" && !value.is(JsonKind::Null)) read_trajectory(value, edit());
    if (key != "hold_force") continue;
    edit().held_force = read_record<HeldForce>(value);
    for (const std::string_view needed : {"force", "max_speed"}) static_cast<void>(value.at(needed));
  }
  if (change && change->trajectory && (body.find("velocity") || body.find("angular_velocity")))
    body.fail(R"(has both a "trajectory" and a velocity; give the trajectory a "velocity" or an "angular_speed")");
  return change;
}

void TimelineReader::add(const JsonValue& object, ShapeReader& shapes, MaterialReader& materials) {
  if (written_.size() >= limits::changes)
    object.fail("a scene may have at most " + count_text(limits::changes) + " changes");
  const ChangeKind kind = kind_of_change(object);
  auto& [change, target] =
      written_.emplace_back(Written{{.time = read_time(object), .number = object.position(), .kind = kind}});
  const JsonValue subject = object.at(leading_keys[static_cast<std::size_t>(kind)]);
  if (kind == ChangeKind::Motor) {
    object.expect_keys({"time", "joint", "motor", "axis"});
    target = read_reference(subject, "a joint's name, or its position among the joints");
    change.motor = read_motor(object.at("motor"));
    change.axis = read_axis(object, "axis");
    return;
  }
  if (kind == ChangeKind::Body) {
    change.to_body = read_body_change(object);
  } else {
    object.expect_keys({"time", subject.key()});
  }
  if (kind == ChangeKind::Gravity) {
    change.gravity = subject.vector();
  } else if (kind == ChangeKind::Add) {
    change.added = read_body(subject, shapes, materials);
    change.to_body = read_equipment(subject).value_or(BodyChange{});
    if (const auto name = subject.find("name")) change.name = name->string();
  } else {
    target = read_reference(subject, "a body's id or name");
  }
}

void TimelineReader::complete_bodies(std::span<const ShapeId> shape_ids, const MaterialReader& materials) {
  for (Written& written : written_) {
    if (written.change.kind != ChangeKind::Add) continue;
    written.change.added.shape = shape_ids[written.change.added.shape.index];
    materials.complete(written.change.added.material);
  }
}

bool TimelineReader::keep_within(const Scene& scene) const {
  std::set<Reference> added;
  for (const Written& written : written_) added.emplace(written.change.name);
  std::vector<Reference> others;
  for (const auto& [change, target] : written_) {
    // Only a fill's bodies have names that end so.
    const auto* const name = std::get_if<std::string>(&target);
    const bool is_added = name != nullptr && !name->ends_with(']') && added.contains(target);
    if (change.kind != ChangeKind::Motor && !is_added) others.push_back(target);
  }
  return has_bodies(scene, others);
}

void TimelineReader::move_into(Scene& scene) {
  if (written_.empty()) return;
  std::stable_sort(written_.begin(), written_.end(),
                   [](const Written& a, const Written& b) { return a.change.time < b.change.time; });
  Cast cast(scene);
  const NameFinder joints = NameFinder::of_joints(scene);
  for (auto& [change, target] : written_) {
    const std::string place = "timeline[" + number_text(change.number) + "]." +
                              std::string(leading_keys[static_cast<std::size_t>(change.kind)]);
    if (change.kind == ChangeKind::Add) cast.add(change, scene.timeline.size(), place);
    if (change.kind == ChangeKind::Motor) change.target = joints.find(target, place);
    if (change.kind == ChangeKind::Remove || change.kind == ChangeKind::Body) cast.find(target, change, place);
    scene.timeline.push_back(std::move(change));
  }
}

}  // namespace scree::tools
