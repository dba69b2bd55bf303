list(APPEND sources src/refinement/census.cpp src/refinement/demands.cpp src/refinement/verdicts.cpp)
