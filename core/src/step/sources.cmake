list(APPEND sources src/step/body_editor.cpp src/step/set_aside.cpp src/step/simulation.cpp)
list(APPEND kernels src/step/step.cpp)
