list(APPEND sources src/collision/geometry/body_bounds.cpp)
list(APPEND sources src/collision/geometry/manifold_points.cpp src/collision/geometry/convex.cpp src/collision/geometry/feature.cpp
  src/collision/geometry/gentle_curve.cpp
  src/collision/geometry/local_triangles.cpp src/collision/geometry/penetration.cpp src/collision/geometry/separation.cpp src/collision/geometry/simplex.cpp)
# Fast bodies call the baseline of these kernels on every CPU, so they are in both lists.
foreach(list sources kernels)
  list(APPEND ${list} src/collision/geometry/triangles/mesh_contacts.cpp src/collision/geometry/triangles/near_triangles.cpp
    src/collision/geometry/triangles/mesh_pass.cpp src/collision/geometry/triangles/triangle_touch.cpp)
endforeach()
list(APPEND sources src/collision/geometry/feature_touches.cpp src/collision/geometry/mesh_on_mesh.cpp
  src/collision/geometry/moving_mesh.cpp src/collision/geometry/scenery.cpp)
