list(APPEND sources src/collision/continuous/impact_solver.cpp src/collision/continuous/fast_bodies.cpp src/collision/continuous/path.cpp
  src/collision/continuous/time_of_impact.cpp)
list(APPEND sources src/collision/continuous/hooked_impacts.cpp)
list(APPEND sources src/collision/continuous/mesh_cast.cpp)
list(APPEND sources src/collision/continuous/seam_impacts.cpp)
