# Builds the examples against an installed Scree: cmake -S THIS_FOLDER -B build && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(scree_examples LANGUAGES C CXX)

find_package(scree REQUIRED HINTS ${CMAKE_CURRENT_SOURCE_DIR}/../../..)

enable_testing()
file(GLOB sources *.c *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM example)
  add_executable(${example} ${source})
  target_link_libraries(${example} PRIVATE scree::scree)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
