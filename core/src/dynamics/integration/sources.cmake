list(APPEND kernels src/dynamics/integration/force_field.cpp src/dynamics/integration/integrate.cpp)
