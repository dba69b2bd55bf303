// glTF files in a few lines each.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "gltf/load_gltf.hpp"
#include "output/text.hpp"
#include "scene/scene_world.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {

inline std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() || item.empty() ? "" : ",") + item;
  return text;
}

/// Both are members of an object, without its braces.
inline std::string node(const std::string& keys, const std::string& physics = "") {
  const std::string extension = R"("extensions": {"KHR_physics_rigid_bodies": {)" + physics + "}}";
  return "{" + joined({keys, physics.empty() ? "" : extension}) + "}";
}

inline std::string collider(int shape, const std::string& more = "") {
  return R"("collider": {)" + joined({R"("geometry": {"shape": )" + number_text(shape) + "}", more}) + "}";
}

inline std::string moving(const std::string& motion, const std::string& rest = collider(0)) {
  return joined({R"("motion": {)" + motion + "}", rest});
}

inline std::string member(const std::string& key, const Vec3& v) {
  return json_string(key) + ": [" + joined({number_text(v.x), number_text(v.y), number_text(v.z)}) + "]";
}

inline std::string member(const std::string& key, const Quat& q) {
  return json_string(key) + ": [" + joined({number_text(q.x), number_text(q.y), number_text(q.z), number_text(q.w)}) +
         "]";
}

inline const std::string unit_box = R"({"type": "box", "box": {}})";
inline const std::string unit_ball = R"({"type": "sphere", "sphere": {}})";
inline const std::string endless_plane = R"({"type": "plane"})";
inline constexpr float quarter_turn = 1.5707964F;

struct Fixture {
  std::vector<std::string> nodes;
  std::vector<std::string> shapes{unit_box, endless_plane, unit_ball};
  std::string physics;  ///< members of the root's KHR_physics_rigid_bodies
  std::string rest;     ///< and of the root

  [[nodiscard]] std::string text() const {
    return "{" +
           joined({R"("asset": {"version": "2.0"}, "nodes": [)" + joined(nodes) + "]", rest,
                   R"("extensions": {"KHR_implicit_shapes": {"shapes": [)" + joined(shapes) +
                       R"(]}, "KHR_physics_rigid_bodies": {)" + physics + "}}"}) +
           "}";
  }
};

template <class A>
testing::AssertionResult is_near(const Vector3<A>& actual, const Position& wanted, double tolerance = 1e-5) {
  const Position got = vector_cast<double>(actual);
  if (length(got - wanted) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << got.x << ", " << got.y << ", " << got.z << " is not within " << tolerance
                                     << " of " << wanted.x << ", " << wanted.y << ", " << wanted.z;
}

struct Dice {
  std::mt19937 bits{7};

  float between(float low, float high) { return low + (high - low) * static_cast<float>(bits() >> 8) / 0x1p24F; }
  Vec3 vector(float low, float high) { return {between(low, high), between(low, high), between(low, high)}; }
  Quat rotation() { return normalized(Quat{between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}); }
};

class GltfTest : public ScratchTest {
 protected:
  /// Sets `scene` and `made`.
  void open(const Fixture& fixture, const Vec3& gravity = {0, -9.81F, 0}) {
    scene = load_gltf(write("scene.gltf", fixture.text()));
    scene.settings.gravity = gravity;
    made.emplace(make_world(scene, {.threads = 1}));
  }

  void run(int steps) {
    for (int i = 0; i < steps; ++i) made->step(1.0F / 60);
  }

  World& world() { return made->world; }
  BodyId body(std::size_t id) { return made->bodies()[id]; }
  BodyState state(std::size_t id) { return world().state(body(id)); }

  template <class Shape>
  const Shape& shape_of(std::size_t id) {
    return std::get<Shape>(scene.shapes.at(scene.bodies.at(id).shape.index));
  }

  /// Why a file cannot be read, after its name, which must come first.
  std::string refusal_of(const std::string& bytes) {
    const std::string file = write("bad.gltf", bytes).string();
    const std::string message = error_of([&] { load_gltf(file); });
    EXPECT_THAT(message, testing::StartsWith(file + ": "));
    return message.substr(std::min(message.size(), file.size() + 2));
  }

  void expect_warnings(const std::vector<std::string>& parts) {
    ASSERT_EQ(scene.warnings.size(), parts.size()) << joined(scene.warnings);
    for (std::size_t i = 0; i < parts.size(); ++i) EXPECT_THAT(scene.warnings[i], testing::HasSubstr(parts[i]));
  }

  Scene scene;
  std::optional<SceneWorld> made;
};

}  // namespace scree::tools
