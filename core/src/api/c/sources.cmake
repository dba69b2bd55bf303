list(APPEND sources
  src/api/c/bodies.cpp src/api/c/boundary.cpp src/api/c/characters.cpp src/api/c/events.cpp src/api/c/host.cpp src/api/c/joints.cpp
  src/api/c/joint_values.cpp
  src/api/c/queries.cpp src/api/c/saving.cpp src/api/c/shapes.cpp src/api/c/worlds.cpp)
list(APPEND sources src/api/c/equipment.cpp)
list(APPEND sources src/api/c/periodic.cpp)
