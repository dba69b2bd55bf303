list(APPEND sources src/query/queries.cpp src/query/solids.cpp)
list(APPEND kernels src/query/rays.cpp)
