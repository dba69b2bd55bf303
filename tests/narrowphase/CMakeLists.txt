find_package(ccd REQUIRED)

scree_add_test(primitive_tests
  KERNELS box_box_test.cpp curved_pairs_test.cpp primitives_test.cpp round_test.cpp
  LIBRARIES scree scree_internals ccd)
