find_package(ccd REQUIRED)

scree_add_test(shape_tests SOURCES hull_building_test.cpp hull_test.cpp shape_test.cpp LIBRARIES scree scree_internals)
scree_add_test(hull_collision_tests KERNELS hull_collision_test.cpp LIBRARIES scree scree_internals ccd)
