list(APPEND sources src/collision/geometry/manifold_points.cpp src/collision/geometry/convex.cpp src/collision/geometry/feature.cpp
  src/collision/geometry/mesh_contacts.cpp src/collision/geometry/penetration.cpp src/collision/geometry/separation.cpp src/collision/geometry/simplex.cpp)
# Fast bodies call the baseline of this kernel on every CPU, so it is in both lists.
list(APPEND sources src/collision/geometry/near_triangles.cpp)
list(APPEND kernels src/collision/geometry/near_triangles.cpp)
