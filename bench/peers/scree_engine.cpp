#include "engine.hpp"

namespace scree::tools::bench {
namespace {

class ScreeEngine final : public Engine {
 public:
  ScreeEngine(const Workload& workload, int threads) : simulation_(workload, {.threads = threads}) {}

  void step() override { simulation_.step(); }
  [[nodiscard]] std::vector<BodyState> states() const override { return simulation_.states(); }
  [[nodiscard]] std::vector<double> hit_distances() const override { return simulation_.hit_distances(); }

 private:
  Simulation simulation_;
};

}  // namespace

EngineKind scree_engine() {
  return {.name = "Scree",
          .version = SCREE_VERSION " (" + std::string(to_string(World({.threads = 1}).settings().isa)) + ")",
          .make = [](const Workload& workload, int threads) -> std::unique_ptr<Engine> {
            return std::make_unique<ScreeEngine>(workload, threads);
          }};
}

}  // namespace scree::tools::bench
