list(APPEND sources src/geometry/contact_patch.cpp src/geometry/convex.cpp src/geometry/feature.cpp
  src/geometry/mesh_contacts.cpp src/geometry/penetration.cpp src/geometry/separation.cpp src/geometry/simplex.cpp)
list(APPEND kernels src/geometry/near_triangles.cpp)
