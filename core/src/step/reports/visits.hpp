// Whether a body is in a sensor, or has been in this step.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "collision/narrowphase/surfaces.hpp"
#include "parallel/worker_scratch.hpp"
#include "scree/events.hpp"
#include "step/reports/trails.hpp"

namespace scree {

/// A body's stay in a trigger, which is a whole body that is a sensor, or one child that is.
struct Visit {
  SensorEvent bodies;
  std::uint32_t trigger = none;  ///< the child, or none for the whole body
  ChildPair children;            ///< those that met first; they are no part of its identity
  bool is_over = false;          ///< the visitor has passed right through, which the next step is to report

  [[nodiscard]] auto key() const { return std::tie(bodies, trigger); }
  friend bool operator==(const Visit& a, const Visit& b) { return a.key() == b.key(); }
  friend bool operator<(const Visit& a, const Visit& b) { return a.key() < b.key(); }
};

/// Tests one pair of bodies after another. Each thread has its own.
class alignas(cache_line) VisitFinder {
 public:
  struct Inputs {
    BodyParts parts;
    const Trails& trails;
    const Tolerances& tolerances;
    std::span<const Visit> open;  ///< those that had begun before the step, ascending
  };

  struct Finding {
    Visit visit;
    double time = 0;  ///< at which it began, if it is new
    bool is_new = false;
    bool is_inside = false;  ///< at the end of the step
  };

  explicit VisitFinder(Memory* memory) : findings(memory), sensor_legs_(memory), visitor_legs_(memory) {}

  /// Appends the pair's old and new visits to `findings`, ascending.
  void test(const Inputs& in, const SensorEvent& pair);

  void reserve(std::size_t visits) {
    constexpr std::size_t usual_legs = 4;
    findings.reserve(visits);
    sensor_legs_.reserve(usual_legs);
    visitor_legs_.reserve(usual_legs);
  }
  void reserve_like(const VisitFinder& other) {
    using F = VisitFinder;
    reserve_fields_like(*this, other, &F::findings, &F::sensor_legs_, &F::visitor_legs_);
  }

  Buffer<Finding> findings;

 private:
  class Pair;

  Buffer<Leg> sensor_legs_;
  Buffer<Leg> visitor_legs_;
};

}  // namespace scree
