list(APPEND sources src/schema/checks.cpp)
