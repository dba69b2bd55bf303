scree_add_test(controls_tests
  SOURCES disabling_test.cpp many_worlds_test.cpp reading_test.cpp sleep_control_test.cpp targets_test.cpp
  LIBRARIES scree)
# For the seeded generator in scene/random.hpp.
target_include_directories(controls_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
