list(APPEND sources src/dynamics/refinement/buckling.cpp src/dynamics/refinement/census.cpp src/dynamics/refinement/demands.cpp
  src/dynamics/refinement/verdicts.cpp)
