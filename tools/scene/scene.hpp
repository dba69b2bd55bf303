// A scene as a plain value: what a scene file says, before any world exists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory_resource>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "scree/scree.hpp"

namespace scree::tools {

using SceneShape = std::variant<Sphere, Box, Capsule, Plane, Hull, Compound>;

/// Where the parts of a scene stood in its file, for error messages. Empty for a scene that was built in code.
struct ScenePlaces {
  std::string file;
  std::vector<std::string> shapes;       ///< such as "shapes.cube" or "bodies[3].shape"
  std::vector<std::size_t> fill_starts;  ///< the first body of each fill
  std::vector<std::filesystem::path> hull_files;

  /// "bodies[3]" or "fill[0]".
  [[nodiscard]] std::string of_body(std::size_t body) const;
};

/// Within a scene, the `index` of a `ShapeId` is a position in `shapes`. A compound comes after its children.
struct Scene {
  Vec3 gravity = WorldSettings{}.gravity;  ///< m/s²
  float dt = 1.0F / 60;                    ///< s
  std::int64_t steps = 300;
  int substeps = World::default_substeps;
  bool sleep = true;
  std::optional<float> restitution_threshold;  ///< m/s
  std::optional<float> length_scale;           ///< m; see `length_scale_of`

  std::vector<SceneShape> shapes;
  std::vector<BodyDefinition> bodies;
  std::vector<std::string> names;  ///< by body; it ends at the last body that has a name
  ScenePlaces places;

  ShapeId add_shape(SceneShape shape) {
    shapes.push_back(std::move(shape));
    return {.index = static_cast<std::uint32_t>(shapes.size() - 1)};
  }

  void name_last_body(std::string name) {
    names.resize(bodies.size());
    names.back() = std::move(name);
  }
};

/// Reads a scene file and carries out its fills. Throws `Error`, naming the file, the place and the cause.
/// Values that `World` checks, such as a negative mass, may pass here and be refused by `make_world`.
Scene load_scene(const std::filesystem::path& path);

/// The scene's own length scale, else the median bounding diameter of its dynamic bodies, else 1.
float length_scale_of(const Scene& scene);

/// The settings that change a world's speed and never its result. They mean what they do in `WorldSettings`.
struct Execution {
  int threads = 0;
  Isa isa = Isa::Auto;
  std::pmr::memory_resource* memory = nullptr;
};

struct SceneWorld {
  World world;
  std::vector<BodyId> bodies;  ///< in the order of `Scene::bodies`
};

/// Throws `Error` for whatever the world refuses, naming its place in the scene.
SceneWorld make_world(const Scene& scene, const Execution& execution = {});

}  // namespace scree::tools
