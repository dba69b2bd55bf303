find_package(CLI11 2.1 REQUIRED)

scree_add_tool_library(scree_race SOURCES engine.cpp race.cpp race_table.cpp scree_engine.cpp LIBRARIES scree_bench_study)
target_include_directories(scree_race PUBLIC .)

add_executable(scree_peers main.cpp)
scree_target_options(scree_peers)
set_target_properties(scree_peers PROPERTIES OUTPUT_NAME scree-peers)
target_link_libraries(scree_peers PRIVATE scree_race CLI11::CLI11)

find_package(Jolt CONFIG QUIET)
if(Jolt_FOUND)
  # The package picks its definitions by our build type, but they must match the way in which the library was built.
  get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(configurations STREQUAL "DISTRIBUTION")
    get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    string(REGEX REPLACE "JPH_PROFILE_ENABLED|JPH_DEBUG_RENDERER" "" definitions "${definitions}")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
  endif()
  # A library of its own keeps Jolt's instruction-set flags away from the other files.
  scree_add_tool_library(scree_jolt_engine SOURCES jolt_engine.cpp jolt_joints.cpp LIBRARIES scree_bench_study)
  target_link_libraries(scree_jolt_engine PRIVATE Jolt::Jolt)
  # Jolt is built without type information, which a class that derives from its group filter would look for.
  set_source_files_properties(jolt_joints.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
  target_link_libraries(scree_race PRIVATE scree_jolt_engine)
  target_compile_definitions(scree_race PRIVATE SCREE_HAS_JOLT)
else()
  message(STATUS "Jolt was not found, so scree-peers goes without it (bench/compare installs it)")
endif()

find_package(Bullet QUIET)
if(BULLET_FOUND)
  target_sources(scree_race PRIVATE bullet_engine.cpp)
  target_include_directories(scree_race SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(scree_race PRIVATE ${BULLET_LIBRARIES})
  target_compile_definitions(scree_race PRIVATE SCREE_HAS_BULLET)
else()
  message(STATUS "Bullet was not found, so scree-peers goes without it (Debian's package is libbullet-dev)")
endif()
