if(NOT SCREE_BUILD_TOOLS)
  return()
endif()

find_package(nlohmann_json REQUIRED)

scree_add_test(tools_tests
  SOURCES bad_scene_test.cpp fill_test.cpp many_regions_test.cpp mesh_file_test.cpp pouring_test.cpp
          scene_file_test.cpp scene_joints_test.cpp scenery_test.cpp table_test.cpp
  LIBRARIES scree_run nlohmann_json::nlohmann_json)
scree_add_test(run_tests
  SOURCES append_test.cpp equipment_test.cpp nothing_lost_test.cpp output_test.cpp portability_test.cpp
          program_test.cpp results_test.cpp resume_test.cpp
  LIBRARIES scree_run nlohmann_json::nlohmann_json)
foreach(tests tools_tests run_tests)
  target_compile_definitions(${tests} PRIVATE
    SCREE_PROGRAM="$<TARGET_FILE:scree_cli>" SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${tests} PRIVATE scree_test_process)
  add_dependencies(${tests} scree_cli)
endforeach()
target_compile_definitions(run_tests PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
# For state/checkpoint/replace_file.hpp alone.
target_include_directories(run_tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src)

# Debian's python3-vtk9 serves only the system's own Python.
find_program(SCREE_VTK_PYTHON python3 HINTS /usr/bin DOC "The Python that has VTK, for reading --vtk back")
if(SCREE_VTK_PYTHON AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME Vtk.ReadsTheSeriesBack
    COMMAND ${SCREE_VTK_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/vtk_test.py $<TARGET_FILE:scree_cli>)
  set_tests_properties(Vtk.ReadsTheSeriesBack PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_test(NAME FirstProgram.LeavesTheCrateOnTheGround COMMAND first_program)
set_tests_properties(FirstProgram.LeavesTheCrateOnTheGround PROPERTIES PASS_REGULAR_EXPRESSION "is 0\\.50 m above")
