// All that distributed/ sees of a rank's world. distributed/ decides which rank each body belongs to.
#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "base/math/checks.hpp"
#include "ranks/process_group.hpp"
#include "scree/checkpoint.hpp"
#include "scree/events.hpp"
#include "scree/global_id.hpp"
#include "scree/world.hpp"

namespace scree::distributed {

/// A box that is aligned with the axes. The default one is empty.
struct Region {
  static constexpr double far = std::numeric_limits<double>::infinity();

  Position low{far, far, far};
  Position high{-far, -far, -far};

  static Region everywhere() { return {{-far, -far, -far}, {far, far, far}}; }
  static Region around(const Position& centre, double radius) { return Region{centre, centre}.widened(radius); }

  [[nodiscard]] Region widened(double by) const { return {low - Position{by, by, by}, high + Position{by, by, by}}; }
  [[nodiscard]] bool overlaps(const Region& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }
  [[nodiscard]] bool holds(const Position& point) const { return overlaps({point, point}); }
  [[nodiscard]] bool holds(const Region& other) const { return holds(other.low) && holds(other.high); }

  void include(const Region& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)};
  }
};

/// Some of the work of a step, and where it is.
struct LoadSample {
  Position position;
  float weight = 0;
};

/// The bodies for one migration packet.
struct Leavers {
  int rank = 0;  ///< that they go to
  std::vector<std::uint32_t> slots;
};

/// One rank's part of the simulation. Calls that share a name with one of `Domain`'s do what that describes.
class Subdomain {
 public:
  Subdomain(World& world, ProcessGroup& group);
  ~Subdomain();

  void enrol(BodyId body, GlobalId id);
  [[nodiscard]] Tenure tenure(BodyId body) const;
  [[nodiscard]] GlobalId id_of(BodyId body) const;
  [[nodiscard]] std::optional<BodyId> find(GlobalId id) const;
  /// Throws `Error` if a body has no id. The calls below need them all, and only `save` checks.
  void check_ids() const;

  /// Collective. Updates the ghosts and steps the world. `cell` is this rank's part of space. Returns how many ghosts
  /// this rank sent.
  std::size_t step(const Region& cell, bool has_migrated, float dt, int substeps);
  /// Collective.
  [[nodiscard]] std::vector<ContactLoad> contact_loads(std::span<const BodyId> bodies);

  /// The work of a step. It comes from counts, so it is the same in every run.
  [[nodiscard]] double work() const;
  [[nodiscard]] std::vector<LoadSample> sample_work() const;
  /// The own bodies that have left the cell, in the order of their new ranks.
  [[nodiscard]] std::vector<Leavers> find_leavers(const Region& cell, FunctionRef<int(const Position&)> rank_at) const;
  /// Removes them, and returns a migration packet for each list. If any rank has leavers, all must call it.
  [[nodiscard]] std::vector<Bytes> take_out(std::span<const Leavers> leavers);
  void take_in(std::span<const std::byte> packet);

  /// Collective.
  void save(const std::filesystem::path& path, std::string_view attachment);
  /// Each rank gets an even share of the file's bodies, wherever they are.
  std::string load(const std::filesystem::path& path, const ResumeOptions& options);

 private:
  struct Data;

  World& world_;
  ProcessGroup& group_;
  std::unique_ptr<Data> data_;  ///< made again when a checkpoint replaces the world
};

}  // namespace scree::distributed
