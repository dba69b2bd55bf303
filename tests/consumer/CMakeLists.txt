# Someone else's project, which .ci/install builds in each way that Scree can be had.
#   ROUTE      find_package, add_subdirectory or FetchContent
#   FROM       for the last two: the folder or the git URL
#   LANGUAGES  C, CXX or both
#   ON_RANKS   for find_package: whether to use scree::distributed too
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGES})
enable_testing()

get_cmake_property(cache_before CACHE_VARIABLES)
set(build_type_before "${CMAKE_BUILD_TYPE}")

if(ROUTE STREQUAL "find_package")
  find_package(scree 0.1 REQUIRED)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} scree)
else()
  include(FetchContent)
  FetchContent_Declare(scree GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(scree)
endif()

if("CXX" IN_LIST LANGUAGES)
  add_executable(in_cpp main.cpp)
  target_link_libraries(in_cpp PRIVATE scree::scree)
  add_test(NAME in_cpp COMMAND in_cpp)
endif()
if("C" IN_LIST LANGUAGES)
  add_executable(in_c ../../examples/pendulum.c)
  target_link_libraries(in_c PRIVATE scree::scree)
  add_test(NAME in_c COMMAND in_c)
endif()

# ---- Nothing else may have come with it.

get_cmake_property(leaked CACHE_VARIABLES)
list(REMOVE_ITEM leaked ${cache_before})
list(FILTER leaked EXCLUDE REGEX "^(SCREE|scree|_?CMAKE|FETCHCONTENT|GIT|FIND_PACKAGE|TBB|xsimd|xtl)_")
if(leaked OR NOT CMAKE_BUILD_TYPE STREQUAL build_type_before)
  message(FATAL_ERROR "Scree changed the cache: ${leaked} (the build type is '${CMAKE_BUILD_TYPE}')")
endif()

function(expect_only_the_engine folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  get_property(tests DIRECTORY ${folder} PROPERTY TESTS)
  list(FILTER targets EXCLUDE REGEX "^scree(_(simd|parallel|internals|baseline|avx2))?$")
  if(targets OR tests)
    message(FATAL_ERROR "Scree brought targets or tests: ${targets} ${tests}")
  endif()
  get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    expect_only_the_engine(${child})
  endforeach()
endfunction()

get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  expect_only_the_engine(${folder})
endforeach()

if(ON_RANKS)
  find_package(scree 0.1 REQUIRED COMPONENTS distributed)
  add_executable(on_ranks on_ranks.cpp)
  target_link_libraries(on_ranks PRIVATE scree::distributed)
  add_test(NAME on_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:on_ranks>)
  set_tests_properties(on_ranks PROPERTIES ENVIRONMENT
    "OMPI_MCA_pml=ob1;OMPI_MCA_btl=self,vader;OMPI_MCA_rmaps_base_oversubscribe=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
endif()
