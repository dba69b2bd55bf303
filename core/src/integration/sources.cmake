list(APPEND kernels src/integration/force_field.cpp src/integration/integrate.cpp)
