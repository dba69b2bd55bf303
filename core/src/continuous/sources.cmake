list(APPEND sources src/continuous/blow.cpp src/continuous/fast_bodies.cpp src/continuous/path.cpp
  src/continuous/time_of_impact.cpp)
