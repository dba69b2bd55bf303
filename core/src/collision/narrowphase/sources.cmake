list(APPEND sources src/collision/narrowphase/earlier_contacts.cpp src/collision/narrowphase/mesh_pairs.cpp
  src/collision/narrowphase/mesh_results.cpp src/collision/narrowphase/moving_mesh_pairs.cpp)
list(APPEND sources src/collision/narrowphase/contact_surfaces.cpp src/collision/narrowphase/hook_calls.cpp)
list(APPEND sources src/collision/narrowphase/neighbours.cpp)
list(APPEND kernels src/collision/narrowphase/any_convex.cpp src/collision/narrowphase/culling.cpp src/collision/narrowphase/part_pairs.cpp
  src/collision/narrowphase/pending_contacts.cpp src/collision/narrowphase/simple_pairs.cpp
  src/collision/narrowphase/gentle_curves.cpp src/collision/narrowphase/manifolds.cpp src/collision/narrowphase/narrow_phase.cpp
  src/collision/narrowphase/hulls/clipping.cpp src/collision/narrowphase/hulls/clipping_lanes.cpp
  src/collision/narrowphase/hulls/plane.cpp src/collision/narrowphase/hulls/polyhedra.cpp
  src/collision/narrowphase/hulls/round.cpp
  src/collision/narrowphase/curved/contact_points.cpp src/collision/narrowphase/curved/hull_lanes.cpp
  src/collision/narrowphase/curved/normal_search.cpp src/collision/narrowphase/curved/pairs.cpp
  src/collision/narrowphase/curved/solid.cpp)
list(APPEND kernels src/collision/narrowphase/part_at_seam.cpp src/collision/narrowphase/seam_loads.cpp
  src/collision/narrowphase/seams.cpp)
list(APPEND kernels src/collision/narrowphase/image_pairs.cpp)
list(APPEND kernels src/collision/narrowphase/parts_on_meshes.cpp)
