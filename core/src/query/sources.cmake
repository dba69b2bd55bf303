list(APPEND sources src/query/body_index.cpp)
