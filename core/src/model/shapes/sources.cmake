list(APPEND sources src/model/shapes/lines.cpp src/model/shapes/mesh_shells.cpp src/model/shapes/moving_mesh.cpp
  src/model/shapes/union_mass.cpp src/model/shapes/decimation.cpp src/model/shapes/welding.cpp)
list(APPEND sources src/model/shapes/compound.cpp src/model/shapes/custom.cpp src/model/shapes/hull.cpp src/model/shapes/mesh.cpp
  src/model/shapes/gift_wrap.cpp src/model/shapes/inertia.cpp src/model/shapes/mass.cpp
  src/model/shapes/polyhedron.cpp src/model/shapes/primitives.cpp src/model/shapes/qhull.cpp src/model/shapes/shape_table.cpp src/model/shapes/solid.cpp)
list(APPEND sources src/model/shapes/height_field.cpp src/model/shapes/height_grid.cpp)
list(APPEND sources src/model/shapes/children.cpp)
