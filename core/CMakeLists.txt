# What the library's sources, its white-box tests and its benchmarks compile against.
add_library(scree_internals INTERFACE)
target_include_directories(scree_internals INTERFACE include src)
target_link_libraries(scree_internals INTERFACE scree_parallel scree_simd)

add_library(scree STATIC)
add_library(scree::scree ALIAS scree)
scree_target_options(scree)
target_include_directories(scree PUBLIC include ${PROJECT_SOURCE_DIR}/parallel/include)
target_link_libraries(scree PRIVATE scree_internals)

# Not every distribution ships Qhull's CMake package, so its reentrant library is found by name.
find_path(QHULL_INCLUDE_DIR libqhull_r/libqhull_r.h REQUIRED)
find_library(QHULL_LIBRARY NAMES qhull_r qhullstatic_r REQUIRED)
target_include_directories(scree SYSTEM PRIVATE ${QHULL_INCLUDE_DIR})
target_link_libraries(scree PRIVATE ${QHULL_LIBRARY})

# Each folder under src adds its files to these two lists.
set(sources)
set(kernels)
foreach(folder math shapes geometry bodies broadphase narrowphase narrowphase/primitives contacts joints forces solver integration
    continuous sleep query reports character draw step world snapshot bytes checkpoint stepping network c)
  include(src/${folder}/sources.cmake )
endforeach()

target_sources(scree PRIVATE ${sources})
# A source that is compiled once may still use lanes: the baseline's.
target_compile_definitions(scree PRIVATE SCREE_ISA=baseline)
scree_add_kernels(scree SOURCES ${kernels} LIBRARIES scree_internals)
