list(APPEND sources src/api/regions/prism.cpp src/api/regions/regions.cpp)
