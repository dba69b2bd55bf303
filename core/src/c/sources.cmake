list(APPEND sources
  src/c/bodies.cpp src/c/boundary.cpp src/c/characters.cpp src/c/events.cpp src/c/host.cpp src/c/joints.cpp
  src/c/queries.cpp src/c/saving.cpp src/c/shapes.cpp src/c/worlds.cpp)
set_property(SOURCE src/c/worlds.cpp PROPERTY COMPILE_DEFINITIONS SCREE_VERSION="${PROJECT_VERSION}")
