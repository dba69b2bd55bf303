list(APPEND sources src/forces/forces_api.cpp src/forces/lasting_forces.cpp)
