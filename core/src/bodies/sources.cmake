list(APPEND sources src/bodies/bodies.cpp src/bodies/body_checks.cpp src/bodies/body_graph.cpp src/bodies/body_index.cpp
  src/bodies/body_values.cpp src/bodies/filters.cpp src/bodies/finishes.cpp src/bodies/resting_bodies.cpp
  src/bodies/spatial_order.cpp src/bodies/world_inertia.cpp)
list(APPEND kernels src/bodies/swept_bounds.cpp)
