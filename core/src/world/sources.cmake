list(APPEND sources src/world/body_checks.cpp src/world/body_editor.cpp src/world/world.cpp src/world/world_bodies.cpp
  src/world/world_collision.cpp src/world/world_state.cpp)
