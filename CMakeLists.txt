cmake_minimum_required(VERSION 3.22)
project(scree VERSION 0.1.0 DESCRIPTION "3D rigid-body physics on SIMD lanes and all cores" LANGUAGES C CXX)

option(SCREE_BUILD_TOOLS "Build the scree program" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_BUILD_BENCH "Build the benchmarks" OFF)
option(SCREE_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/options.cmake)
include(cmake/kernels.cmake)

if(SCREE_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(simd)
add_subdirectory(parallel)
add_subdirectory(core)

if(SCREE_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(examples)
  if(SCREE_BUILD_BENCH)
    add_subdirectory(bench)
  endif()
endif()

if(SCREE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
