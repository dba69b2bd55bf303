find_package(ccd REQUIRED)

scree_add_test(primitive_tests
  KERNELS primitives_test.cpp
  LIBRARIES scree scree_internals ccd)
