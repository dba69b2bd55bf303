list(APPEND sources src/step/set_aside.cpp src/step/simulation.cpp)
list(APPEND kernels src/step/step.cpp)
