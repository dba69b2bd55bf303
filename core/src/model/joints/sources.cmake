list(APPEND sources src/model/joints/articulation_pattern.cpp src/model/joints/articulations.cpp src/model/joints/joint_checks.cpp
  src/model/joints/joint_list.cpp src/model/joints/joint_settings.cpp src/model/joints/joint_state.cpp src/model/joints/joint_store.cpp
  src/model/joints/mesh_burden.cpp)
