list(APPEND sources src/dynamics/islands/islands.cpp)
