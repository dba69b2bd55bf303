scree_add_test(laws_tests
  SOURCES energy_test.cpp gentle_curve_test.cpp overlap_test.cpp passive_scene.cpp
    passive_scenes_test.cpp rebound_test.cpp refinement_test.cpp resolution_test.cpp slow_modes_test.cpp
  LIBRARIES scree scree_parallel)
# For the seeded generator in scene/random.hpp.
target_include_directories(laws_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
