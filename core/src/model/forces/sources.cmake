list(APPEND sources src/model/forces/lasting_forces.cpp)
