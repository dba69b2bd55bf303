list(APPEND sources src/geometry/convex.cpp src/geometry/penetration.cpp src/geometry/separation.cpp
  src/geometry/simplex.cpp)
