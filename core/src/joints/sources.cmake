list(APPEND sources src/joints/joint_api.cpp src/joints/joint_checks.cpp src/joints/joint_list.cpp
  src/joints/joint_store.cpp)
list(APPEND kernels src/joints/joint_plan.cpp src/joints/joint_runs.cpp src/joints/mounts.cpp)
