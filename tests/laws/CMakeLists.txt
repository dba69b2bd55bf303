scree_add_test(laws_tests
  SOURCES energy_test.cpp gentle_curve_test.cpp grooves_test.cpp overlap_test.cpp passive_scene.cpp
    passive_scenes_test.cpp rebound_test.cpp refinement_test.cpp resolution_test.cpp slow_modes_test.cpp
  LIBRARIES scree scree_parallel)
scree_add_test(block_solve_tests SOURCES block_solve_test.cpp LIBRARIES scree scree_internals)
# For the seeded generator in scene/random.hpp.
target_include_directories(laws_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
target_include_directories(block_solve_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
