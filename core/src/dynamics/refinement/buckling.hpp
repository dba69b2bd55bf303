// Soft contacts bend, so a tall, slender stack can buckle under its own weight although no contact sags by much.
//
// Its weight tips it as a beam's does. The load over the critical one is about S h / r², where S is how far its mass
// has settled, h is the height of its centre over its supports, and r is the least radius of gyration of its contacts,
// seen from above. That is exact for a block on an elastic base, and 1.3 times too high for a uniform column
// (Greenhill, 1881).
#pragma once

#include <cstdint>
#include <limits>

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/joints/joint_store.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/union_find.hpp"

namespace scree {

class BucklingTest {
 public:
  struct Inputs {
    const ShapeTable& shapes;
    const ContactStore& contacts;
    const JointStore& joints;
    const SolverBodies& solver;
    const StepParameters& step;
  };

  BucklingTest(SlabPool& pool, Memory* memory) : stacks_(memory), first_runs_(memory), arena_(pool) {}

  /// Raises the demands of the solved stacks that are near buckling. Returns whether any is now in excess.
  bool run(const Inputs& in, Bodies& bodies, Team& team);

 private:
  class Sums;

  static constexpr double endless = std::numeric_limits<double>::infinity();

  /// The sums over neighbouring bodies of one stack. Places are from its first body, with y upwards.
  struct Run {
    BodyIndex stack = 0;
    BodyIndex first = 0;
    double strain = 0;  ///< J: each contact's force times its sag. The next five are weighted by it.
    double x = 0;
    double z = 0;
    double xx = 0;
    double xz = 0;
    double zz = 0;
    double mass = 0;  ///< the next four are weighted by it
    double height = 0;
    double speed_x = 0;
    double speed_z = 0;
    double squared_speed = 0;
    double support = -endless;  ///< the highest contact with a fixed body
    double lowest = endless;    ///< the lowest contact of any kind

    void add(const Run& other);
  };

  bool find_stacks(const Inputs& in, const Bodies& bodies, Team& team);
  void add_up(const Inputs& in, const Bodies& bodies, Team& team);
  static float excess_of(const Run& stack, const StepParameters& step);

  UnionFind stacks_;                  ///< of bodies that press on each other
  Buffer<std::uint32_t> first_runs_;  ///< by tile
  Arena arena_;                       ///< for the next two, which last only through one test
  std::span<float> excesses_;         ///< by a stack's lowest body index; zero unless it may be slender
  std::span<Run> runs_;
};

}  // namespace scree
