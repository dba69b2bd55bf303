# Builds Scree's dependencies for Windows from Debian's source packages. tools/windows unpacks each of those into a
# folder of its name under SOURCES, and the packages that hold only headers into the install prefix.
cmake_minimum_required(VERSION 3.22)
project(scree_dependencies LANGUAGES C CXX ASM)

set(BUILD_SHARED_LIBS OFF)
set(BUILD_TESTING OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # so that these variables override the packages' options
set(prefix ${CMAKE_INSTALL_PREFIX})
set(CMAKE_PREFIX_PATH ${prefix})

# add_static(<name> <folder> <patterns>...), for a package whose own build is missing, or builds much that is not needed.
function(add_static name folder)
  list(TRANSFORM ARGN PREPEND ${SOURCES}/${folder}/)
  file(GLOB files ${ARGN})
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PRIVATE ${SOURCES}/${folder})
  install(TARGETS ${name})
endfunction()

# describe(<name> <include folder> <linker flags>), for pkg-config.
function(describe name folder flags)
  file(WRITE ${prefix}/lib/pkgconfig/${name}.pc "Name: ${name}\nDescription:\nVersion: 0\n"
    "Cflags: \"-I${prefix}/include/${folder}\"\nLibs: \"-L${prefix}/lib\" ${flags}\n")
endfunction()

# ---- The library's

set(TBB_TEST OFF)
set(TBB_STRICT OFF)
set(TBBMALLOC_BUILD OFF)
set(TBB_ENABLE_IPO OFF)
set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON)
add_subdirectory(${SOURCES}/onetbb onetbb)

add_static(qhullstatic_r qhull/src libqhull_r/*.c)
set_source_files_properties(${SOURCES}/qhull/src/libqhull_r/merge_r.c PROPERTIES COMPILE_DEFINITIONS qsort=scree_merge_sort)
target_sources(qhullstatic_r PRIVATE merge_sort.c)
install(DIRECTORY ${SOURCES}/qhull/src/libqhull_r TYPE INCLUDE FILES_MATCHING PATTERN *.h)

# ---- The programs'. They take little of a run's time.

add_compile_options(-O1)

# It is under the LGPL, so it stays a file that a user can replace.
add_library(csv SHARED ${SOURCES}/libcsv/libcsv.c)
target_include_directories(csv PRIVATE ${SOURCES}/libcsv)
install(TARGETS csv)
install(FILES ${SOURCES}/libcsv/csv.h TYPE INCLUDE)

file(CONFIGURE OUTPUT stb.c CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>
]])
add_library(stb STATIC ${PROJECT_BINARY_DIR}/stb.c)
target_include_directories(stb PRIVATE ${prefix}/include/stb)
install(TARGETS stb)
describe(stb stb -lstb)

add_static(tinygltf tinygltf tiny_gltf.cpp)
target_include_directories(tinygltf PRIVATE ${prefix}/include ${prefix}/include/stb)
target_link_libraries(tinygltf PRIVATE stb)
install(TARGETS tinygltf stb EXPORT TinyGLTFConfig INCLUDES DESTINATION include)
install(EXPORT TinyGLTFConfig NAMESPACE tinygltf:: DESTINATION lib/cmake/TinyGLTF)
install(FILES ${SOURCES}/tinygltf/tiny_gltf.h TYPE INCLUDE)

# Of ICU, only the converters between encodings are used. Their tables are a sixth of its data.
add_static(icuuc icu/source/common *.cpp)
target_compile_definitions(icuuc PRIVATE U_COMMON_IMPLEMENTATION U_STATIC_IMPLEMENTATION
  UCONFIG_NO_NORMALIZATION UCONFIG_NO_SERVICE UCONFIG_NO_FILE_IO)
install(DIRECTORY ${SOURCES}/icu/source/common/unicode TYPE INCLUDE)

find_program(ICUPKG icupkg PATHS /usr/sbin REQUIRED)
find_program(GENCCODE genccode PATHS /usr/sbin REQUIRED)
file(GLOB all_data ${SOURCES}/icu/source/data/in/icudt*l.dat)
cmake_path(GET all_data STEM data)
string(REGEX REPLACE "l$" "" entry_point ${data})
execute_process(COMMAND ${ICUPKG} --list ${all_data} COMMAND grep -vE "[.]cnv$|^cnvalias"
  OUTPUT_FILE ${PROJECT_BINARY_DIR}/unused.txt COMMAND_ERROR_IS_FATAL ANY)
add_custom_command(OUTPUT ${data}_dat.S
  COMMAND ${ICUPKG} --remove unused.txt ${all_data} ${data}.dat
  COMMAND ${GENCCODE} --assembly gcc-mingw64 --entrypoint ${entry_point} ${data}.dat)
target_sources(icuuc PRIVATE ${data}_dat.S)

# ---- The viewer's

foreach(extra DOCS EXAMPLES TESTS)
  set(GLFW_BUILD_${extra} OFF)
endforeach()
add_subdirectory(${SOURCES}/glfw3 glfw3)

add_static(glad glfw3/deps glad_gl.c)
install(DIRECTORY ${SOURCES}/glfw3/deps/glad TYPE INCLUDE)
describe(glad . -lglad)

add_static(imgui imgui imgui*.cpp backends/imgui_impl_glfw.cpp backends/imgui_impl_opengl3.cpp)
target_include_directories(imgui PRIVATE ${SOURCES}/glfw3/include)
install(DIRECTORY ${SOURCES}/imgui TYPE INCLUDE FILES_MATCHING PATTERN *.h)
describe(imgui imgui "-limgui -limm32")

# ---- The tests'

add_subdirectory(${SOURCES}/googletest googletest)

set(CCD_DOUBLE ON)
configure_file(${SOURCES}/libccd/src/ccd/config.h.cmake.in ${prefix}/include/ccd/config.h)
add_static(ccd libccd/src *.c)
target_include_directories(ccd PRIVATE ${prefix}/include)
install(DIRECTORY ${SOURCES}/libccd/src/ccd TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(TARGETS ccd EXPORT ccdConfig INCLUDES DESTINATION include)
install(EXPORT ccdConfig DESTINATION lib/cmake/ccd)
