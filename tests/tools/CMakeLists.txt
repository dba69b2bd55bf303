if(NOT SCREE_BUILD_TOOLS)
  return()
endif()

find_package(nlohmann_json REQUIRED)

scree_add_test(tools_tests
  SOURCES bad_scene_test.cpp fill_test.cpp mesh_file_test.cpp output_test.cpp pouring_test.cpp program_test.cpp
          scene_file_test.cpp
          scene_joints_test.cpp scenery_test.cpp table_test.cpp
  LIBRARIES scree_run nlohmann_json::nlohmann_json)
target_compile_definitions(tools_tests PRIVATE
  SCREE_PROGRAM="$<TARGET_FILE:scree_cli>" SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_dependencies(tools_tests scree_cli)
if(NOT MSVC)
  # The work is done in the libraries, and these files compile in half the time.
  target_compile_options(tools_tests PRIVATE -O0)
endif()

add_test(NAME FirstProgram.LeavesTheCrateOnTheGround COMMAND first_program)
set_tests_properties(FirstProgram.LeavesTheCrateOnTheGround PROPERTIES PASS_REGULAR_EXPRESSION "is 0\\.50 m above")
