find_package(nlohmann_json 3.9 REQUIRED)

# The time goes in the library. Here a higher level would only make the build much longer.
if(NOT MSVC)
  add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

# scree_add_tool_library(<name> SOURCES <files> [LIBRARIES <targets>]). Headers are included as "folder/file.hpp".
function(scree_add_tool_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  scree_target_options(${name})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${name} PUBLIC scree::scree ${ARG_LIBRARIES})
endfunction()

add_subdirectory(output)
add_subdirectory(input)
add_subdirectory(scene)
add_subdirectory(gltf)
add_subdirectory(run)
if(SCREE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
# The rest is only for the programs.
if(NOT SCREE_BUILD_TOOLS)
  return()
endif()
add_subdirectory(bench)
add_subdirectory(cli)
add_subdirectory(mpi)
add_subdirectory(view)
add_subdirectory(validation)
