list(APPEND sources src/joints/articulations.cpp src/joints/joint_checks.cpp src/joints/joint_list.cpp src/joints/joint_store.cpp)
