scree_add_test(broadphase_tests
  SOURCES crowded_worlds_test.cpp
  KERNELS bounds_tree_test.cpp pair_tree_test.cpp sweep_test.cpp
  LIBRARIES scree scree_internals)
# For the seeded generator in scene/random.hpp.
target_include_directories(broadphase_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
