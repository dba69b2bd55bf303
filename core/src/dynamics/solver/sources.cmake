list(APPEND sources src/dynamics/solver/block_solve.cpp src/dynamics/solver/wall_ends.cpp src/dynamics/solver/mass_splitting.cpp src/dynamics/solver/joints/articulated_body.cpp src/dynamics/solver/joints/articulated_joint.cpp
  src/dynamics/solver/joints/articulation_balance.cpp src/dynamics/solver/joints/articulation_setup.cpp
  src/dynamics/solver/joints/articulated_coupling.cpp src/dynamics/solver/joints/articulation_servos.cpp src/dynamics/solver/joints/mesh_couplings.cpp
  src/dynamics/solver/joints/articulation_solver.cpp src/dynamics/solver/joints/backstop.cpp)
list(APPEND kernels src/dynamics/solver/body_passes.cpp src/dynamics/solver/border.cpp src/dynamics/solver/batch_runs.cpp src/dynamics/solver/border_passes.cpp
  src/dynamics/solver/border_cell.cpp src/dynamics/solver/bounce_rounds.cpp src/dynamics/solver/line_search.cpp
  src/dynamics/solver/solver.cpp src/dynamics/solver/tile_batches.cpp src/dynamics/solver/tile_plan.cpp src/dynamics/solver/wedges.cpp src/dynamics/solver/joints/joint_plan.cpp src/dynamics/solver/joints/joint_runs.cpp
  src/dynamics/solver/joints/jointed_bodies.cpp)
