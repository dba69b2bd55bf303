list(APPEND sources src/world/world.cpp src/world/world_bodies.cpp src/world/world_collision.cpp
  src/world/world_events.cpp src/world/world_forces.cpp src/world/world_joints.cpp src/world/world_state.cpp)
