list(APPEND sources src/dynamics/sleep/islands.cpp)
