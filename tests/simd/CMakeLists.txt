scree_add_test(simd_tests KERNELS lanes_test.cpp LIBRARIES scree_internals)
