find_package(GTest REQUIRED)
include(GoogleTest)

# Kernel tests are built only for the instruction sets that this machine can run.
if("avx2" IN_LIST SCREE_ISAS AND NOT MSVC)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" SCREE_HOST_HAS_AVX2)
  if(NOT SCREE_HOST_HAS_AVX2)
    set(SCREE_ISAS baseline)
  endif()
endif()

# scree_add_test(<name> [SOURCES <files>] [KERNELS <files>] [LIBRARIES <targets>])
# KERNELS are compiled, and their tests run, once for each instruction set: see support/kernel_test.hpp.
function(scree_add_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;KERNELS;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  scree_target_options(${name})
  target_link_libraries(${name} PRIVATE scree_test_support GTest::gtest_main ${ARG_LIBRARIES})
  if(ARG_KERNELS)
    target_link_libraries(${name} PRIVATE scree_simd)
    scree_add_kernels(${name} SOURCES ${ARG_KERNELS} LIBRARIES scree_test_support ${ARG_LIBRARIES})
  endif()
  if(NOT MSVC)
    # The work is done in the library. Optimising the tests themselves would take far longer than it saves.
    target_compile_options(${name} PRIVATE -O0)
    foreach(isa IN LISTS SCREE_ISAS)
      if(ARG_KERNELS)
        target_compile_options(${name}_${isa} PRIVATE -O1)
      endif()
    endforeach()
  endif()
  if(BUILD_SHARED_LIBS AND "scree_internals" IN_LIST ARG_LIBRARIES)
    # A white-box test calls what only the static library offers.
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endfunction()

add_library(scree_test_support INTERFACE)
target_include_directories(scree_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(scree_test_support INTERFACE GTest::gtest GTest::gmock)

# For the tests that run the program.
add_library(scree_test_process STATIC EXCLUDE_FROM_ALL tools/${SCREE_SYSTEM}/process.cpp)
scree_target_options(scree_test_process)
target_include_directories(scree_test_process PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

foreach(folder simd parallel shapes broadphase narrowphase world laws scenery queries events joints forces elastic character controls equipment periodic c state guest view robustness fuzz tools gltf bench distributed)
  add_subdirectory(${folder})
endforeach()
# The second uses a function of the first.
add_subdirectory(python)
add_subdirectory(readme)
