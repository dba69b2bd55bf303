if(NOT SCREE_BUILD_TOOLS)
  return()
endif()

find_package(TinyGLTF REQUIRED)

scree_add_test(gltf_tests
  SOURCES bodies_test.cpp files_test.cpp joints_test.cpp recorder_test.cpp
  LIBRARIES scree_gltf TinyGLTF::TinyGLTF)
target_compile_definitions(gltf_tests PRIVATE
  SCREE_PROGRAM="$<TARGET_FILE:scree_cli>" SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_dependencies(gltf_tests scree_cli)
