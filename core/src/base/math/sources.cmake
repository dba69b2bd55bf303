list(APPEND sources src/base/math/checks.cpp)
