list(APPEND sources src/collision/queries/queries.cpp src/collision/queries/solids.cpp)
list(APPEND kernels src/collision/queries/rays.cpp)
