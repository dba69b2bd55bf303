list(APPEND sources src/model/bodies/bodies.cpp src/model/bodies/body_checks.cpp src/model/bodies/body_graph.cpp src/model/bodies/query_trees.cpp
  src/model/bodies/body_values.cpp src/model/bodies/filters.cpp src/model/bodies/surface_overrides.cpp src/model/bodies/resting_bodies.cpp
  src/model/bodies/keyed_materials.cpp src/model/bodies/spatial_order.cpp src/model/bodies/world_inertia.cpp)
list(APPEND kernels src/model/bodies/resting_pairs.cpp src/model/bodies/swept_bounds.cpp)
list(APPEND sources src/model/bodies/images.cpp src/model/bodies/periodic_checks.cpp src/model/bodies/periodic_space.cpp)
