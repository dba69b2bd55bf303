scree_tool_folder()

# The first python3 on the PATH may be one that cannot use the module, so one that has NumPy is preferred.
if(NOT Python_EXECUTABLE AND NOT WIN32)
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  foreach(folder IN LISTS folders)
    execute_process(COMMAND ${folder}/python3 -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(Python_EXECUTABLE ${folder}/python3 CACHE FILEPATH "The Python that the module is built for")
      break()
    endif()
  endforeach()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(SCREE_PYTHON ${Python_EXECUTABLE} CACHE INTERNAL "The Python that the module is built for")
# pybind11 is only headers. Its CMake package would add link-time optimisation, which gains nothing here.
# The path is not cached, because pip puts the package in a new temporary folder for each build.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pybind11; print(pybind11.get_include())"
  OUTPUT_VARIABLE pybind11_from_pip OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h HINTS ${pybind11_from_pip} NO_CACHE REQUIRED)
add_library(scree_pybind11 INTERFACE)
target_include_directories(scree_pybind11 SYSTEM INTERFACE ${PYBIND11_INCLUDE_DIR} ${Python_INCLUDE_DIRS})

Python_add_library(scree_python MODULE WITH_SOABI
  native/body_calls.cpp native/equipment_calls.cpp native/periodic_calls.cpp
  native/joint_calls.cpp native/module.cpp native/query_calls.cpp native/scene_calls.cpp
  native/character_calls.cpp native/shape_calls.cpp native/without_gil.cpp native/world_calls.cpp)
scree_target_options(scree_python)
set_target_properties(scree_python PROPERTIES OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden)
# For the declarations and the codec of schema/, which are only headers.
target_include_directories(scree_python PRIVATE . ${PROJECT_SOURCE_DIR}/core/src)
target_compile_definitions(scree_python PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
target_link_libraries(scree_python PRIVATE scree_run scree_pybind11)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # Another module in the process may hold other versions of the libraries that are linked in.
  target_link_options(scree_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  # scikit-build-core adds the Python files itself. When it rebuilds an editable install, it names no component.
  install(TARGETS scree_python LIBRARY DESTINATION scree)
else()
  # cmake --install build --component python --prefix FOLDER makes FOLDER/scree.
  install(TARGETS scree_python LIBRARY DESTINATION scree COMPONENT python EXCLUDE_FROM_ALL)
  install(DIRECTORY scree DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
endif()

option(SCREE_BUNDLE_LIBRARIES "Copy the shared libraries that the Python module needs into a wheel for Linux" ON)
if(SCREE_BUNDLE_LIBRARIES AND SKBUILD_STATE STREQUAL "wheel" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Unlike RUNPATH, the older RPATH also applies to the libraries' own dependencies, so the copies need no patching.
  set_target_properties(scree_python PROPERTIES INSTALL_RPATH $ORIGIN/libs)
  target_link_options(scree_python PRIVATE LINKER:--disable-new-dtags)
  # These libraries are compiled into the module, so their licences go with it too.
  set(header_libraries ${xsimd_DIR} ${nlohmann_json_DIR} ${PYBIND11_INCLUDE_DIR}/pybind11/pybind11.h)
  install(CODE "
    include([[${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake]])
    scree_bundle([[$<TARGET_FILE:scree_python>]] [[${header_libraries}]])")
else()
  set_target_properties(scree_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
