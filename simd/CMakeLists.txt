scree_engine_folder()
find_package(xsimd REQUIRED)

add_library(scree_simd OBJECT src/cpu.cpp)
scree_target_options(scree_simd)
target_include_directories(scree_simd PUBLIC include)
# Only the headers: Debian's xsimd target also names xtl, which it neither needs nor installs.
get_target_property(xsimd_headers xsimd INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(scree_simd SYSTEM PUBLIC ${xsimd_headers})
if("avx2" IN_LIST SCREE_ISAS)
  target_compile_definitions(scree_simd PUBLIC SCREE_HAS_AVX2)
endif()
