list(APPEND sources src/solver/hubs.cpp src/solver/joints/articulated_body.cpp src/solver/joints/articulated_joint.cpp
  src/solver/joints/articulation_balance.cpp src/solver/joints/articulation_solver.cpp src/solver/joints/backstop.cpp)
list(APPEND kernels src/solver/body_passes.cpp src/solver/border.cpp src/solver/row_runs.cpp src/solver/border_passes.cpp
  src/solver/solver.cpp src/solver/tile_plan.cpp src/solver/joints/joint_plan.cpp src/solver/joints/joint_runs.cpp
  src/solver/joints/mounts.cpp)
