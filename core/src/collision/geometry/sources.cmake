list(APPEND sources src/collision/geometry/manifold_points.cpp src/collision/geometry/convex.cpp src/collision/geometry/feature.cpp
  src/collision/geometry/mesh_contacts.cpp src/collision/geometry/penetration.cpp src/collision/geometry/separation.cpp src/collision/geometry/simplex.cpp)
list(APPEND kernels src/collision/geometry/near_triangles.cpp)
