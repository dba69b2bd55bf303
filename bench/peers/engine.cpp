#include "engine.hpp"

namespace scree::tools::bench {

std::vector<EngineKind> built_engines() {
  std::vector<EngineKind> engines{scree_engine()};
#ifdef SCREE_HAS_JOLT
  engines.push_back(jolt_engine());
#endif
#ifdef SCREE_HAS_BULLET
  engines.push_back(bullet_engine());
#endif
  return engines;
}

}  // namespace scree::tools::bench
