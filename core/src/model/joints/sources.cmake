list(APPEND sources src/model/joints/articulations.cpp src/model/joints/joint_checks.cpp src/model/joints/joint_list.cpp src/model/joints/joint_store.cpp)
