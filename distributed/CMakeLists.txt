# scree::distributed. It calls the library's insides, which only the static build offers.
if(SCREE_BUILD_DISTRIBUTED)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  include(${PROJECT_SOURCE_DIR}/cmake/zoltan.cmake)
  find_path(SCREE_ZOLTAN_INCLUDE_DIR zoltan.h PATH_SUFFIXES trilinos)
  mark_as_advanced(SCREE_ZOLTAN_INCLUDE_DIR)
endif()
if(NOT SCREE_BUILD_DISTRIBUTED)
  return()
elseif(BUILD_SHARED_LIBS OR NOT MPI_CXX_FOUND OR NOT TARGET scree::zoltan OR NOT SCREE_ZOLTAN_INCLUDE_DIR)
  message(STATUS "Leaving out scree::distributed: it needs a static build, MPI and Zoltan (tools/setup --mpi)")
  return()
endif()

add_library(scree_distributed STATIC
  src/channel.cpp
  src/checkpoint.cpp
  src/cuts.cpp
  src/domain.cpp
  src/ghosts.cpp
  src/history.cpp
  src/islands.cpp
  src/halo_exchange.cpp
  src/migration.cpp
  src/parcel.cpp
  src/roster.cpp
  src/territory.cpp)
add_library(scree::distributed ALIAS scree_distributed)
scree_target_options(scree_distributed)
set_target_properties(scree_distributed PROPERTIES EXPORT_NAME distributed)
target_compile_definitions(scree_distributed PRIVATE SCREE_ISA=baseline)
target_include_directories(scree_distributed PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(scree_distributed SYSTEM PRIVATE ${SCREE_ZOLTAN_INCLUDE_DIR})
target_link_libraries(scree_distributed PUBLIC scree::scree MPI::MPI_CXX
  PRIVATE $<BUILD_INTERFACE:scree_internals> scree::zoltan)
set_target_properties(MPI::MPI_CXX scree::zoltan PROPERTIES IMPORTED_GLOBAL ON)
