list(APPEND sources src/math/checks.cpp)
