#include "engine.hpp"

namespace scree::tools::bench {
namespace {

class ScreeEngine final : public Engine {
 public:
  ScreeEngine(const Scene& scene, int threads) : simulation_({.scene = scene}, {.threads = threads}) {}

  void step() override { simulation_.step(); }
  [[nodiscard]] std::vector<BodyState> states() const override { return simulation_.states(); }

 private:
  Simulation simulation_;
};

}  // namespace

EngineKind scree_engine() {
  return {.name = "Scree",
          .version = SCREE_VERSION " (" + std::string(to_string(World({.threads = 1}).settings().isa)) + ")",
          .make = [](const Scene& scene, int threads) -> std::unique_ptr<Engine> {
            return std::make_unique<ScreeEngine>(scene, threads);
          }};
}

}  // namespace scree::tools::bench
