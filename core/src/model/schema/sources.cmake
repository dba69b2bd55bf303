list(APPEND sources src/model/schema/checks.cpp)
