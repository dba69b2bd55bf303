list(APPEND sources src/shapes/compound.cpp src/shapes/custom.cpp src/shapes/hull.cpp src/shapes/mesh.cpp
 src/shapes/inertia.cpp src/shapes/mass.cpp
  src/shapes/polyhedron.cpp src/shapes/primitives.cpp src/shapes/qhull.cpp src/shapes/shape_table.cpp src/shapes/solid.cpp)
