list(APPEND sources src/api/world/world.cpp src/api/world/world_bodies.cpp src/api/world/world_collision.cpp
  src/api/world/world_events.cpp src/api/world/world_forces.cpp src/api/world/world_joints.cpp src/api/world/world_state.cpp)
list(APPEND sources src/api/world/world_heights.cpp
  src/api/world/world_reset.cpp)
list(APPEND sources src/api/world/world_equipment.cpp)
list(APPEND sources src/api/world/world_periodic.cpp)
