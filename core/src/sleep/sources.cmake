list(APPEND sources src/sleep/islands.cpp src/sleep/resting_bodies.cpp)
