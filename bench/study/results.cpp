#include "bench/study/results.hpp"

#include <algorithm>

namespace scree::tools::bench {

double Measurement::phase_ms(std::string_view name) const {
  for (const PhaseMean& phase : phases) {
    if (phase.name == name) return phase.ms;
  }
  return 0;
}

std::string Measurement::verdict() const {
  if (quality.empty()) return {};
  return all_pass(quality) ? "pass" : "FAIL";
}

std::vector<std::string> Results::phase_names() const {
  std::vector<std::string> names;
  for (const Measurement& measurement : measurements) {
    for (const PhaseMean& phase : measurement.phases) {
      if (std::find(names.begin(), names.end(), phase.name) == names.end()) names.push_back(phase.name);
    }
  }
  return names;
}

std::string Results::heading() const { return "Scree " + scree_version + " (" + isa + ") on " + machine.description(); }

bool same_series(const Measurement& a, const Measurement& b) {
  return a.scene == b.scene && a.scaling == b.scaling && (a.scaling == Scaling::Weak || a.bodies == b.bodies);
}

void derive_scaling(std::vector<Measurement>& measurements) {
  const Measurement* base = nullptr;
  for (Measurement& point : measurements) {
    if (base == nullptr || !same_series(*base, point)) base = &point;
    if (point.is_starved || base->is_starved) continue;
    point.speed_up = base->ns_per_body() / point.ns_per_body();
    point.efficiency = point.speed_up * base->threads / point.threads;
    if (point.scaling == Scaling::Strong) point.karp_flatt = karp_flatt(point.speed_up, base->threads, point.threads);
  }
}

}  // namespace scree::tools::bench
