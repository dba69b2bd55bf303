list(APPEND sources src/step/simulation.cpp)
list(APPEND kernels src/step/step.cpp)
