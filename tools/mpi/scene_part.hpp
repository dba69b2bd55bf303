#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "mpi/ranks.hpp"
#include "run/open_scene.hpp"
#include "scree/distributed.hpp"

namespace scree::tools {

/// One rank's part of a running scene. Every rank runs each emitter, and the one at the place adds the body.
/// The calls that are not const are collective, apart from `list_bodies`.
class ScenePart {
 public:
  /// Reads a scene or a snapshot into `scene`, which must stay where it is.
  ScenePart(const std::filesystem::path& path, const Execution& execution, OpenScene& scene, Ranks& ranks);

  void step();
  /// Whether all ranks have refused a step together.
  [[nodiscard]] bool is_refused() const { return is_refused_; }
  /// Lists this rank's own bodies in the scene, and on rank 0 the shared ones too.
  void list_bodies();
  void save(const std::filesystem::path& path);

  [[nodiscard]] distributed::Domain& domain() { return *domain_; }

 private:
  struct Start {
    BodyId body;
    Position position;
    distributed::GlobalId id = 0;
    bool is_own = false;
  };

  void start(Scene whole, const Execution& execution);
  void resume(const std::filesystem::path& path, const Execution& execution);
  [[nodiscard]] SceneWorld::Tag tag_of(BodyId body) const;
  [[nodiscard]] bool owns(BodyId body) const { return domain_->tenure(body) == distributed::Tenure::Own; }
  void play_timeline();
  std::uint64_t add_from_timeline(const BodyDefinition& definition);
  void run_emitter(std::uint64_t number, RunningEmitter& running);
  void note_positions();
  /// Where the bodies that have changed ranks in this step began it.
  std::map<distributed::GlobalId, Position> starts_of_migrants();
  void count_flows();
  void run_sinks();

  OpenScene& scene_;
  World& world_;
  Ranks& ranks_;
  std::optional<distributed::Domain> domain_;
  std::uint64_t first_emitted_id_ = 0;
  std::uint64_t next_id_ = 0;
  std::vector<Start> starts_;  ///< by the index of a handle, if there are sinks or regions
  bool is_refused_ = false;
  std::vector<SceneWorld::Tag> sunk_;  ///< in the last step, whose contacts still name them
  bool is_listed_ = false;
};

}  // namespace scree::tools
