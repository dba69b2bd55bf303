list(APPEND sources src/refinement/demands.cpp src/refinement/verdicts.cpp)
