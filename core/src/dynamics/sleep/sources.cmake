list(APPEND sources src/dynamics/sleep/resting_islands.cpp)
