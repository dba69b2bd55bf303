# Names the folders that hold what differs between systems.
set(SCREE_SYSTEM posix)
if(WIN32)
  set(SCREE_SYSTEM windows)
endif()

# Starts a folder of programs, or of libraries that serve them. Their time goes in the engine, so a higher level of
# optimisation would only make the build much longer.
macro(scree_tool_folder)
  find_package(nlohmann_json 3.9 REQUIRED)
  if(NOT MSVC)
    add_compile_options($<$<CONFIG:Release>:-O1>)
  endif()
endmacro()

# scree_add_tool_library(<name> SOURCES <files> [LIBRARIES <targets>]). Headers are included as "folder/file.hpp".
function(scree_add_tool_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  scree_target_options(${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  # On the search path, the script bench/compare would hide the standard header of that name.
  if(parent STREQUAL "${PROJECT_SOURCE_DIR}/bench")
    set(parent ${PROJECT_SOURCE_DIR})
  endif()
  target_include_directories(${name} PUBLIC ${parent})
  target_link_libraries(${name} PUBLIC scree::scree ${ARG_LIBRARIES})
endfunction()
