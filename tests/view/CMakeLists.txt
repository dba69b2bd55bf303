scree_add_test(draw_tests SOURCES draw_test.cpp LIBRARIES scree)

if(NOT TARGET scree_view)
  return()
endif()

set(sources sandbox_test.cpp)
find_program(SCREE_XVFB Xvfb)
find_program(SCREE_XDOTOOL xdotool)
if(SCREE_XVFB AND SCREE_XDOTOOL AND NOT WIN32)
  list(APPEND sources window_test.cpp)
else()
  message(STATUS "Leaving out the tests of the viewer's window, which need X11, Xvfb and xdotool")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(SCREE_STB REQUIRED IMPORTED_TARGET stb)
scree_add_test(view_tests SOURCES ${sources} LIBRARIES scree_sandbox scree_test_process PkgConfig::SCREE_STB)
target_compile_definitions(view_tests PRIVATE
  SCREE_PROGRAM="$<TARGET_FILE:scree_cli>" SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_dependencies(view_tests scree_cli scree_view)
