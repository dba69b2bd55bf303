scree_add_tool_library(scree_output
  SOURCES output_directory.cpp output_file.cpp partial_file.cpp poly_data.cpp spool.cpp text.cpp
          ${SCREE_SYSTEM}/platform.cpp ${SCREE_SYSTEM}/signals.cpp)
# For state/checkpoint/replace_file.hpp alone.
target_include_directories(scree_output PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(scree_output PRIVATE nlohmann_json::nlohmann_json)

if(WIN32)
  target_link_libraries(scree_output PRIVATE psapi shlwapi)
  # Every program that links the library gets the manifest. Microsoft's linker takes it as it is.
  set(manifest ${CMAKE_CURRENT_SOURCE_DIR}/windows/program.manifest)
  if(MINGW)
    add_library(scree_manifest OBJECT windows/program.rc)
    set_target_properties(scree_manifest PROPERTIES COMPILE_OPTIONS "")
    set_source_files_properties(windows/program.rc PROPERTIES OBJECT_DEPENDS ${manifest})
    set(manifest $<TARGET_OBJECTS:scree_manifest>)
  endif()
  target_sources(scree_output INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest}>)
endif()
