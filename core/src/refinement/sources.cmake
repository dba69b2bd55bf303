list(APPEND sources src/refinement/buckling.cpp src/refinement/census.cpp src/refinement/demands.cpp
  src/refinement/velocity_lag.cpp src/refinement/verdicts.cpp)
