list(APPEND kernels src/integration/integrate.cpp)
