list(APPEND sources src/dynamics/refinement/buckling.cpp src/dynamics/refinement/census.cpp src/dynamics/refinement/demands.cpp
  src/dynamics/refinement/measure_contacts.cpp src/dynamics/refinement/presses.cpp src/dynamics/refinement/squeezes.cpp
  src/dynamics/refinement/verdicts.cpp)
list(APPEND kernels src/dynamics/refinement/measure_bodies.cpp)
