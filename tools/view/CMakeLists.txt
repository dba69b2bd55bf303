set(SCREE_BUILD_VIEWER AUTO CACHE STRING "Build the viewer: ON, OFF, or AUTO for when its packages are there")
set_property(CACHE SCREE_BUILD_VIEWER PROPERTY STRINGS AUTO ON OFF)
if(NOT SCREE_BUILD_VIEWER OR (CMAKE_CROSSCOMPILING AND SCREE_BUILD_VIEWER STREQUAL "AUTO"))
  return()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  # Either loads OpenGL's functions. GLFW's source comes with glad.
  pkg_search_module(SCREE_LOADER QUIET epoxy glad)
endif()
if(SCREE_LOADER_FOUND)
  pkg_check_modules(SCREE_GRAPHICS QUIET IMPORTED_TARGET imgui stb glfw3>=3.3 ${SCREE_LOADER_MODULE_NAME})
endif()
if(SCREE_GRAPHICS_FOUND AND NOT SCREE_IMGUI_HAS_BACKENDS)
  # Not every build of Dear ImGui has them. A failure is not remembered, so a package that comes later is found.
  include(CheckCXXSourceCompiles)
  unset(SCREE_IMGUI_HAS_BACKENDS CACHE)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::SCREE_GRAPHICS ${CMAKE_DL_LIBS})
  check_cxx_source_compiles("#include <backends/imgui_impl_glfw.h>
    #include <backends/imgui_impl_opengl3.h>
    int main() { ImGui_ImplGlfw_NewFrame(); ImGui_ImplOpenGL3_NewFrame(); }" SCREE_IMGUI_HAS_BACKENDS)
endif()
if(NOT SCREE_GRAPHICS_FOUND OR NOT SCREE_IMGUI_HAS_BACKENDS)
  set(needs "pkg-config, GLFW, libepoxy, stb, and Dear ImGui with its GLFW and OpenGL 3 backends (tools/setup --viewer)")
  if(NOT SCREE_BUILD_VIEWER STREQUAL "AUTO")
    message(FATAL_ERROR "The viewer needs ${needs}")
  endif()
  message(STATUS "Leaving out the viewer, which needs ${needs}")
  return()
endif()

# All that needs no window.
scree_add_tool_library(scree_sandbox SOURCES camera.cpp hand.cpp sandbox.cpp survey.cpp LIBRARIES scree_bench_study)

find_package(CLI11 2.1 REQUIRED)
add_executable(scree_view
  body_batches.cpp controls.cpp gl.cpp main.cpp options.cpp panel.cpp renderer.cpp viewer.cpp window.cpp)
scree_target_options(scree_view)
set_target_properties(scree_view PROPERTIES OUTPUT_NAME scree-view)
target_compile_definitions(scree_view PRIVATE GLFW_INCLUDE_NONE)
target_link_libraries(scree_view PRIVATE scree_sandbox CLI11::CLI11 PkgConfig::SCREE_GRAPHICS ${CMAKE_DL_LIBS})
if(NOT MSVC)
  # Reading flags takes no time, and optimising CLI11 takes a good deal.
  set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
endif()
