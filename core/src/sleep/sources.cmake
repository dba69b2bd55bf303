list(APPEND sources src/sleep/islands.cpp)
