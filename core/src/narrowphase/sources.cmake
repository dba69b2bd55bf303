list(APPEND sources src/narrowphase/mesh_pairs.cpp)
list(APPEND kernels src/narrowphase/any_convex.cpp src/narrowphase/culling.cpp src/narrowphase/drafts.cpp
  src/narrowphase/manifolds.cpp src/narrowphase/narrow_phase.cpp
  src/narrowphase/hulls/clipping.cpp src/narrowphase/hulls/plane.cpp src/narrowphase/hulls/polyhedra.cpp
  src/narrowphase/hulls/round.cpp)
