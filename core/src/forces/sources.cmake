list(APPEND sources src/forces/lasting_forces.cpp)
