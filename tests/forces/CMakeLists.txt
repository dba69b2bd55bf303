scree_add_test(forces_tests
  SOURCES integrators_test.cpp lasting_forces_test.cpp particles_test.cpp split_impulse_test.cpp
  LIBRARIES scree)
