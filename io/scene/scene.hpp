// A scene as a plain value: what a scene file says, before any world exists.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "scene/emitter.hpp"
#include "scene/sink.hpp"
#include "scene/timeline.hpp"
#include "scene/watched_region.hpp"
#include "scree/scree.hpp"

namespace scree::tools {

using SceneShape =
    std::variant<Sphere, Box, Capsule, Cylinder, Cone, Ellipsoid, Plane, Hull, ScaledHull, Mesh, HeightField, Compound>;

/// Stands in a scene for the shape of a particle that has none.
inline constexpr Sphere no_shape{0};

/// How a scene's joints and pairs name one of its bodies. As in a world, the default value names none.
inline BodyId scene_body(std::size_t body) { return {.index = static_cast<std::uint32_t>(body), .generation = 1}; }

/// Likewise for the leader of a coupling.
inline JointId scene_joint(std::size_t joint) { return {.index = static_cast<std::uint32_t>(joint), .generation = 1}; }

/// The coefficients for contacts between two `Material::id`s.
struct MaterialPair {
  std::array<std::uint32_t, 2> ids{};
  Material material;
};

/// Where the parts of a scene stood in its file, for error messages. Empty for a scene that was built in code.
struct ScenePlaces {
  struct Table {
    std::string place;
    std::size_t first_body = 0;
    std::vector<std::uint32_t> rows;  ///< of each of its bodies
  };

  std::string file;
  std::vector<std::string> shapes;       ///< such as "shapes.cube" or "bodies[3].shape"
  std::vector<std::size_t> fill_starts;  ///< the first body of each fill
  std::vector<Table> tables;
  std::vector<std::filesystem::path> shape_files;  ///< and those of tables

  /// "bodies[3]", "tables[0].row[12]" or "fill[0]".
  [[nodiscard]] std::string of_body(std::size_t body) const;
};

/// Each list ends at the last entry that has a name.
struct SceneNames {
  std::vector<std::string> bodies;
  std::vector<std::string> joints;
  std::vector<std::string> materials;  ///< by `Material::id`
};

/// Empty past the end of the list.
inline std::string_view name_at(std::span<const std::string> names, std::size_t index) {
  return index < names.size() ? std::string_view(names[index]) : "";
}

/// One of some equal parts of a scene's fills, for a process that is not to hold them whole.
struct Slice {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
};

/// The bodies of a scene's fills that are in other slices.
struct Omissions {
  struct Gap {
    std::size_t before = 0;   ///< this position in `Scene::bodies`
    std::uint64_t total = 0;  ///< how many are left out, here and in the earlier gaps
  };

  bool is_slice = false;
  std::vector<Gap> gaps;
  std::vector<std::uint64_t> by_shape;

  /// The position that a body has in the whole scene.
  [[nodiscard]] std::uint64_t id_of(std::size_t body) const {
    const auto next = std::ranges::upper_bound(gaps, body, {}, &Gap::before);
    return body + (next == gaps.begin() ? 0 : std::prev(next)->total);
  }
};

/// Within a scene, the `index` of a `ShapeId` is a position in `shapes`. A compound comes after its children,
/// and a scaled hull after its hull.
struct Scene {
  WorldSettings settings;         ///< but for those of `Execution`
  bool has_length_scale = false;  ///< otherwise `length_scale_of` works one out
  float dt = 1.0F / 60;           ///< s
  std::int64_t steps = 300;
  int substeps = World::default_substeps;
  std::optional<float> hit_speed;  ///< m/s
  std::optional<PeriodicBox> periodic;

  std::vector<SceneShape> shapes;
  std::vector<BodyDefinition> bodies;
  std::vector<JointDefinition> joints;
  std::vector<std::array<BodyId, 2>> disabled_pairs;
  std::vector<MaterialPair> material_pairs;
  std::vector<Emitter> emitters;
  std::vector<Sink> sinks;
  std::vector<std::pair<std::size_t, BodyChange>> equipment;  ///< what is done at once to the body at each position
  std::vector<Change> timeline;                               ///< in order of time
  std::vector<WatchedRegion> regions;
  SceneNames names;
  ScenePlaces places;
  Omissions omissions;
  /// What its reader had to approximate or leave out. Each names the file and the place.
  std::vector<std::string> warnings;

  ShapeId add_shape(SceneShape shape) {
    shapes.push_back(std::move(shape));
    return {.index = static_cast<std::uint32_t>(shapes.size() - 1)};
  }

  void name_last_body(std::string name) {
    names.bodies.resize(bodies.size());
    names.bodies.back() = std::move(name);
  }
};

/// Reads a scene file and carries out its tables and fills. Throws `Error`, naming the file, the place and the cause.
/// Values that `World` checks, such as a negative mass, may pass here and be refused by `make_world`.
/// It gives the whole scene, whatever the slice, if a joint, a pair, a change or a table may name a body of a fill.
Scene load_scene(const std::filesystem::path& path, const Slice& slice = {});

/// The scene's own length scale, else the largest bounding diameter of its dynamic bodies, emitted ones too, else 1.
float length_scale_of(const Scene& scene);

}  // namespace scree::tools
