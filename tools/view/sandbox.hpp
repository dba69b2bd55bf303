// A scene that a user plays with. Nothing here knows of windows or OpenGL.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "run/open_scene.hpp"
#include "scree/draw.hpp"
#include "view/hand.hpp"
#include "view/survey.hpp"

namespace scree::tools::view {

struct Source {
  std::string name;                   ///< of a file or, if there is no such file, of a built-in scene
  std::optional<std::size_t> bodies;  ///< for a built-in scene
};

/// What the user has chosen in place of the scene's own settings.
struct Overrides {
  int threads = 0;
  std::optional<float> dt;
  std::optional<int> substeps;
  std::optional<Vec3> gravity;
  std::optional<Integrator> integrator;
};

inline constexpr auto wall_style_names = std::to_array<std::string_view>({"auto", "solid", "glass"});
enum class WallStyle : std::uint8_t { Auto, Solid, Glass };

class Sandbox {
 public:
  static constexpr std::size_t remembered_steps = 150;

  /// Throws `Error` if the scene cannot be opened.
  Sandbox(Source source, const Overrides& overrides);

  void step();
  /// Takes effect at once. A setting that is not given stays as it is.
  void change(const Overrides& overrides);
  /// Makes steps record what these overlays need, and no more.
  void prepare_for(const Overlays& overlays);
  /// With the line to a body that is held.
  [[nodiscard]] Drawing draw(const Overlays& overlays);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Overrides& overrides() const { return overrides_; }
  [[nodiscard]] const OpenScene& scene() const { return scene_; }
  [[nodiscard]] const World& world() const { return scene_.made.world; }
  /// Turns +y to the opposite of the scene's own gravity.
  [[nodiscard]] const Quat& ground() const { return ground_; }
  [[nodiscard]] Vec3 up() const { return rotate(ground_, {0, 1, 0}); }
  /// As of the last `survey`.
  [[nodiscard]] const Extent& extent() const { return extent_; }
  /// Finds the extent and the walls again.
  void survey();
  /// Whether a body is drawn as glass, and so lets the cursor through.
  [[nodiscard]] bool is_glass(BodyId body) const;
  /// The phases of the last steps, oldest first.
  [[nodiscard]] const std::deque<std::vector<PhaseTime>>& history() const { return history_; }

  // Each ray comes from the eye through the cursor, and has a direction of unit length.

  /// Takes hold of the dynamic body that the ray meets first, if any, and returns where.
  std::optional<Position> grab(const Ray& ray);
  /// With `at_once`, the body does not wait for a step.
  void drag_to(const Position& goal, bool at_once);
  void let_go() { grip_.reset(); }
  [[nodiscard]] BodyId held() const { return grip_ ? grip_->body() : BodyId{}; }

  /// Adds a body a little above what the ray meets.
  BodyId drop(const Toy& toy, const Ray& ray);
  /// Adds a body that flies along the ray, from inside any glass.
  BodyId toss(const Toy& toy, const Ray& ray);

  void add_character(const Ray& ray);
  void remove_character();
  [[nodiscard]] const std::optional<Character>& character() const { return character_; }
  /// For the steps to come: a direction of unit length, or zero to stand.
  void walk(const Vec3& direction);
  void jump();

  WallStyle wall_style = WallStyle::Auto;

 private:
  [[nodiscard]] std::optional<Hit> pick(const Ray& ray) const;
  /// Where the ray meets something, or else passes the middle of the scene.
  [[nodiscard]] Hit aim(const Ray& ray) const;
  BodyId add_toy(const Toy& toy, const Position& position, const Vec3& velocity);
  /// A character is as large as a person, unless the scene's bodies are of a very different size.
  [[nodiscard]] float character_scale() const;

  Source source_;
  Overrides overrides_;
  OpenScene scene_;
  Quat ground_;
  Extent extent_;
  Walls walls_;
  std::int64_t steps_ = 0;
  std::deque<std::vector<PhaseTime>> history_;

  DebugDraw debug_draw_;
  bool draws_arrows_ = false;
  std::optional<Grip> grip_;
  std::map<std::pair<std::size_t, float>, ShapeId> toy_shapes_;
  std::optional<Character> character_;
};

}  // namespace scree::tools::view
