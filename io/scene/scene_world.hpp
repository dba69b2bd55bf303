// A running scene: its world, the ids of its bodies, and its timeline, emitters, regions and sinks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scene/scene.hpp"

namespace scree::tools {

/// A body's id is its position in `Scene::bodies`. Later bodies follow in order of creation, and no id is used twice.
/// Memory follows the most bodies that were alive at once.
class SceneWorld {
 public:
  static constexpr std::uint32_t no_emitter = 0xFFFFFFFF;

  struct Tag {
    BodyId body;
    std::uint64_t id = 0;
    std::uint32_t emitter = no_emitter;
    std::uint64_t number = 0;  ///< among its emitter's bodies
  };

  /// The bodies of `made` get ids in order of their handles. The emitters' shapes must be those of `made`.
  explicit SceneWorld(World made, std::vector<RunningEmitter> emitters = {}, std::vector<Sink> sinks = {},
                      std::vector<JointId> joints = {});

  /// Plays the timeline, runs the emitters, steps the world, counts the flow through the regions, and runs the sinks.
  void step(float dt, int substeps = World::default_substeps);

  /// The living bodies, by ascending id. The span lasts until the next call that is not const.
  [[nodiscard]] std::span<const BodyId> bodies() const { return bodies_; }
  /// Of a living body, or of a removed one for as long as the world's events may name it. Throws `Error` for any other.
  [[nodiscard]] std::uint64_t id_of(BodyId body) const { return tag_of(body).id; }
  /// For the same bodies as `id_of`: its name in `names`, or the one that its emitter or the timeline gave it. Most
  /// have none.
  [[nodiscard]] std::string name_of(BodyId body, const SceneNames& names) const;
  /// The living body with this id.
  [[nodiscard]] std::optional<BodyId> find(std::uint64_t id) const;
  /// The id that the next body will have.
  [[nodiscard]] std::uint64_t next_id() const { return next_id_; }

  /// In the order of `Scene::joints`. Those that have broken, or lost a body, are stale.
  [[nodiscard]] std::span<const JointId> joints() const { return joints_; }

  /// What the emitters added and the sinks removed in the last step, by ascending id. A body may be in both.
  [[nodiscard]] std::span<const BodyId> emitted() const { return emitted_; }
  [[nodiscard]] std::span<const BodyId> sunk() const { return sunk_; }
  /// In the scene's order, with what each has counted so far.
  [[nodiscard]] std::span<const RunningEmitter> emitters() const { return emitters_; }
  [[nodiscard]] std::span<const Sink> sinks() const { return sinks_; }

  /// As the world's own, but keeping the ids.
  BodyId add_body(const BodyDefinition& definition);
  void remove_body(BodyId body);
  /// After bodies were added to `world` or removed from it directly: forgets the removed ones, and gives the new ones
  /// ids in order of their handles. Until then they have none, and no sink takes them.
  void catch_up();

  // For one part of a larger scene, whose owner does the work of `step` and knows the ids.
  /// `listed` is what `bodies` is to give.
  void relabel(std::span<const Tag> tags, std::vector<BodyId> listed);
  [[nodiscard]] std::span<RunningEmitter> edit_emitters() { return emitters_; }
  [[nodiscard]] std::span<Sink> edit_sinks() { return sinks_; }

  /// All but the world, as bytes that any machine and every later release can read.
  [[nodiscard]] std::string save() const;
  /// `saved` must have the handles that the world had at `save`. Throws `Error` if the bytes are damaged, are from a
  /// newer release, or belong to another world.
  [[nodiscard]] static SceneWorld load(World saved, std::string_view bytes);

  World world;
  Timeline timeline;
  std::vector<WatchedRegion> regions;

 private:
  [[nodiscard]] Tag tag_of(BodyId body) const;
  void write_out_tags();
  void enrol(BodyId body, std::uint32_t emitter, std::uint64_t number);
  void play_timeline(float dt);
  void run_emitters(double until);
  void forget(std::span<const BodyId> gone);
  void note_positions();
  void count_flows(float dt);
  void run_sinks(float dt);
  void check_loaded() const;
  template <class Visit, class Self, class Bodies>
  static void declare_saved(const Visit& field, Self& self, Bodies& bodies);

  std::vector<BodyId> bodies_;
  /// By the index of a handle. Empty for as long as that index is every body's id.
  std::vector<Tag> tags_;
  /// Those removed since the last step, and those removed in the round before, whose contacts that step ended. Each is
  /// sorted by handle.
  std::vector<Tag> removed_;
  std::vector<Tag> removed_before_;
  std::uint64_t next_id_ = 0;
  double seconds_ = 0;

  std::vector<JointId> joints_;
  std::vector<RunningEmitter> emitters_;
  std::vector<Sink> sinks_;
  std::optional<SinkFinder> sink_finder_;
  std::vector<BodyId> emitted_;
  std::vector<BodyId> sunk_;
  std::vector<Position> starts_;  ///< of `bodies_` in this step, if there are sinks or regions
};

/// The settings that change a world's speed and never its result. They mean what they do in `WorldSettings`.
struct Execution {
  int threads = 0;
  Isa isa = Isa::Auto;
  std::pmr::memory_resource* memory = nullptr;
};

/// Throws `Error` for whatever the world refuses, naming its place in the scene. A joint's `user_data` becomes its
/// position in `Scene::joints`. `left_out`, if given, flags the bodies to omit, along with their joints.
SceneWorld make_world(const Scene& scene, const Execution& execution = {}, const std::vector<bool>& left_out = {});

}  // namespace scree::tools
