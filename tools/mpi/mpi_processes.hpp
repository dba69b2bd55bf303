#pragma once

#include "mpi/scene_part.hpp"

namespace scree::tools {

/// The ranks of scree-mpi, as `run` sees them.
class MpiProcesses : public Processes {
 public:
  explicit MpiProcesses(Ranks& ranks) : ranks_(ranks) {}

  [[nodiscard]] int rank() const override { return ranks_.rank(); }
  [[nodiscard]] int size() const override { return ranks_.size(); }

  std::int64_t largest(std::int64_t mine) override { return ranks_.largest(mine); }
  void sum(std::span<double> numbers) override { ranks_.sum(numbers); }
  void merge(const Rows& rows, const Write& write) override;

  std::unique_ptr<Saver> make_saver(const RunOptions& options) override;
  std::unique_ptr<OpenScene> open(const RunOptions& options) override;
  void step(OpenScene& /*scene*/) override { part_->step(); }
  [[nodiscard]] bool have_all_refused() const override { return part_->is_refused(); }
  void list_bodies() override { part_->list_bodies(); }
  [[nodiscard]] std::optional<BodyId> find(const SceneWorld& made, std::uint64_t id) const override;
  [[nodiscard]] bool is_ghost(BodyId body) const override {
    return part_->domain().tenure(body) == distributed::Tenure::Ghost;
  }
  std::vector<ContactLoad> contact_loads(const World& world, std::span<const BodyId> bodies) override;
  void complete(RunReport& report) override;

 private:
  Ranks& ranks_;
  std::unique_ptr<ScenePart> part_;
  distributed::Traffic traffic_at_start_;
};

}  // namespace scree::tools
