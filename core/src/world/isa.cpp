#include "scree/world.hpp"

namespace scree {

std::string_view to_string(Isa isa) {
  switch (isa) {
    case Isa::Baseline:
      return "baseline";
    case Isa::Avx2:
      return "avx2";
    default:
      return "auto";
  }
}

}  // namespace scree
