# The targets need the checksum, which only the static library offers.
if(NOT SCREE_BUILD_TOOLS OR BUILD_SHARED_LIBS)
  return()
endif()

option(SCREE_FUZZ "Build scree_fuzz, and trace the parsers for it (needs Clang and a sanitizer)" OFF)

add_library(scree_fuzz_targets STATIC file_targets.cpp state_targets.cpp targets.cpp)
scree_target_options(scree_fuzz_targets)
target_compile_options(scree_fuzz_targets PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
target_compile_definitions(scree_fuzz_targets PRIVATE SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
target_include_directories(scree_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(scree_fuzz_targets PUBLIC scree_gltf)

scree_add_test(fuzz_tests SOURCES findings_test.cpp LIBRARIES scree_fuzz_targets)

if(SCREE_FUZZ)
  # The kernels are other targets. They parse nothing, and would only slow the fuzzer down.
  foreach(traced scree scree_gltf scree_input scree_scene)
    target_compile_options(${traced} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(scree_fuzz fuzzer.cpp)
  scree_target_options(scree_fuzz)
  target_link_libraries(scree_fuzz PRIVATE scree_fuzz_targets)
  target_link_options(scree_fuzz PRIVATE -fsanitize=fuzzer)
endif()
