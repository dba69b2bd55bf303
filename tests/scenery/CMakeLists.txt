find_package(ccd REQUIRED)
scree_add_test(scenery_tests
  SOURCES compound_test.cpp continuous_test.cpp convex_geometry_test.cpp curved_test.cpp mesh_geometry_test.cpp
    mesh_test.cpp rooms_test.cpp height_field_test.cpp hollows_test.cpp seams_test.cpp sledges_test.cpp slivers_test.cpp bullets_test.cpp
  LIBRARIES scree scree_internals ccd)
target_include_directories(scenery_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
target_compile_definitions(scenery_tests PRIVATE SCREE_ISA=baseline)

scree_add_test(mesh_body_tests SOURCES mesh_body_test.cpp mesh_seams_test.cpp true_mass_test.cpp LIBRARIES scree)
target_include_directories(mesh_body_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
