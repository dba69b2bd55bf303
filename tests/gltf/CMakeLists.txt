if(NOT SCREE_BUILD_TOOLS)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/tinygltf.cmake)

scree_add_test(gltf_tests
  SOURCES bodies_test.cpp files_test.cpp joints_test.cpp recorder_test.cpp
  LIBRARIES scree_gltf scree_test_process scree::tinygltf)
target_compile_definitions(gltf_tests PRIVATE
  SCREE_PROGRAM="$<TARGET_FILE:scree_cli>" SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_dependencies(gltf_tests scree_cli)

add_test(NAME Gltf.ConfiguresWithUpstreamsPackage COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR}
  -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -S ${CMAKE_CURRENT_SOURCE_DIR}/upstream -B upstream)
