scree_engine_folder()

# What the library's sources, its white-box tests and its benchmarks compile against.
add_library(scree_internals INTERFACE)
target_include_directories(scree_internals INTERFACE include src)
target_link_libraries(scree_internals INTERFACE scree_parallel scree_simd)

add_library(scree $<TARGET_OBJECTS:scree_parallel> $<TARGET_OBJECTS:scree_simd>)
add_library(scree::scree ALIAS scree)
scree_target_options(scree)
target_include_directories(scree PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/parallel/public>)

find_package(TBB REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/qhull.cmake)
find_path(SCREE_QHULL_INCLUDE_DIR libqhull_r/libqhull_r.h)
mark_as_advanced(SCREE_QHULL_INCLUDE_DIR)
if(NOT TARGET scree::qhull OR NOT SCREE_QHULL_INCLUDE_DIR)
  message(FATAL_ERROR "Scree needs Qhull's reentrant library. Install it (libqhull-dev), or add it to CMAKE_PREFIX_PATH.")
endif()
target_include_directories(scree SYSTEM PRIVATE ${SCREE_QHULL_INCLUDE_DIR})
target_link_libraries(scree PRIVATE $<BUILD_INTERFACE:scree_internals> TBB::tbb Threads::Threads scree::qhull)

if(BUILD_SHARED_LIBS)
  target_compile_definitions(scree PUBLIC SCREE_SHARED)
  set_target_properties(scree PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
    configure_file(exports.map.in ${exports} @ONLY)
    target_link_options(scree PRIVATE "LINKER:--version-script=${exports}")
    set_target_properties(scree PROPERTIES LINK_DEPENDS ${exports})
  endif()
endif()

# Each folder under src adds its files to these two lists.
set(sources)
set(kernels)
foreach(folder
    base/math base/bytes
    model/schema model/shapes model/bodies model/joints model/forces
    collision/geometry collision/broadphase collision/narrowphase collision/narrowphase/primitives collision/continuous
    collision/queries
    dynamics/contacts dynamics/islands dynamics/solver dynamics/integration dynamics/sleep dynamics/refinement
    step step/reports
    state/snapshot state/checkpoint state/network
    character
    api/world api/c api/draw api/projection api/regions api/stepping)
  include(src/${folder}/sources.cmake)
endforeach()

target_sources(scree PRIVATE ${sources})
scree_limit_searches(scree)
# A source that is compiled once may still use lanes: the baseline's.
target_compile_definitions(scree PRIVATE SCREE_ISA=baseline SCREE_VERSION="${PROJECT_VERSION}")
scree_add_kernels(scree SOURCES ${kernels} LIBRARIES scree_internals)
