find_package(TBB REQUIRED)
scree_add_test(world_tests
  SOURCES
    api_test.cpp bad_input_test.cpp crowds_test.cpp field_cases_test.cpp flight_test.cpp friction_test.cpp
    impacts_test.cpp locks_test.cpp memory_test.cpp resting_test.cpp same_bits_test.cpp sandbox.cpp sleep_test.cpp
    equilibrium_test.cpp error_codes_test.cpp neighbours_test.cpp projection_test.cpp units_test.cpp waking_test.cpp
    ../support/failing_new.cpp
  LIBRARIES scree scree_parallel TBB::tbb)
# For the seeded generator in scene/random.hpp.
target_include_directories(world_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
