#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scene/scene_world.hpp"

namespace scree::tools {

struct OpenScene;
struct RunOptions;
struct RunReport;
class Saver;

/// The processes that carry out a run. This class is a single process, and scree-mpi derives its own. All processes
/// make the same calls in the same order. Only rank 0, the root, writes the files that are not in pieces.
class Processes {
 public:
  /// Pieces of a file, each of whole lines, by ascending key.
  struct Rows {
    std::size_t count = 0;
    std::function<std::uint64_t(std::size_t)> key;
    std::function<void(std::size_t, std::string&)> write;
  };

  using Write = std::function<void(std::string_view)>;

  static Processes& alone();

  Processes() = default;
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  virtual ~Processes() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  [[nodiscard]] bool is_root() const { return rank() == 0; }

  /// The maximum over all processes. It is also a barrier.
  virtual std::int64_t largest(std::int64_t mine) { return mine; }
  void barrier() { largest(0); }
  /// The same for numbers that are not negative.
  float largest_magnitude(float mine);
  /// Replaces each number with its sum over the processes.
  virtual void sum(std::span<double> /*numbers*/) {}
  /// Passes all processes' rows to the root's `write`, in the order of their keys.
  virtual void merge(const Rows& rows, const Write& write);

  virtual std::unique_ptr<Saver> make_saver(const RunOptions& options);
  virtual std::unique_ptr<OpenScene> open(const RunOptions& options);
  virtual void step(OpenScene& scene);
  /// After `step` has thrown `Error`: whether it has in every process, so that they can still write their results.
  [[nodiscard]] virtual bool have_all_refused() const { return true; }
  /// Brings the list of this process's bodies, and their ids, up to date.
  virtual void list_bodies() {}
  /// This process's copy of a body, listed or not.
  [[nodiscard]] virtual std::optional<BodyId> find(const SceneWorld& made, std::uint64_t id) const {
    return made.find(id);
  }
  /// Whether another process owns a body that this one has a copy of.
  [[nodiscard]] virtual bool is_ghost(BodyId /*body*/) const { return false; }
  /// Includes the contacts that other processes hold.
  virtual std::vector<ContactLoad> contact_loads(const World& world, std::span<const BodyId> bodies);
  /// Fills in the report's figures for the whole world.
  virtual void complete(RunReport& report);
};

}  // namespace scree::tools
