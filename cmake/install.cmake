# What `cmake --install` and CPack deliver. Nothing installed names the prefix, so it may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/scree)
get_target_property(SCREE_LIBRARY_TYPE scree TYPE)

# A C program that links the static library needs what a C++ compiler would have added.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_DUPLICATES cxx_runtime)
if(SCREE_LIBRARY_TYPE STREQUAL "STATIC_LIBRARY")
  foreach(library IN LISTS cxx_runtime)
    target_link_libraries(scree INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
  endforeach()
endif()

install(TARGETS scree EXPORT scree INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/scree parallel/public/scree TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/scree
  PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES cmake/installed-examples.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/scree/examples RENAME CMakeLists.txt)

# ---- The programs

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program scree_cli scree_view scree_mpi)
  if(TARGET ${program})
    install(TARGETS ${program})
    if(SCREE_LIBRARY_TYPE STREQUAL "SHARED_LIBRARY" AND APPLE)
      set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH "@loader_path/${bin_to_lib}")
    elseif(SCREE_LIBRARY_TYPE STREQUAL "SHARED_LIBRARY")
      set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    endif()
  endif()
endforeach()

# ---- find_package

install(EXPORT scree NAMESPACE scree:: FILE scree-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/scree-config.cmake.in package/scree-config.cmake @ONLY)
write_basic_package_version_file(package/scree-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/scree-config.cmake ${PROJECT_BINARY_DIR}/package/scree-config-version.cmake
  cmake/qhull.cmake DESTINATION ${package_folder})
if(TARGET scree_distributed)
  install(TARGETS scree_distributed EXPORT scree-distributed INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY distributed/include/scree TYPE INCLUDE)
  install(EXPORT scree-distributed NAMESPACE scree:: DESTINATION ${package_folder})
  install(FILES cmake/zoltan.cmake DESTINATION ${package_folder})
endif()

# ---- pkg-config

foreach(folder FULL_LIBDIR FULL_INCLUDEDIR)
  file(RELATIVE_PATH pc_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_${folder}})
  string(REGEX REPLACE "/$" "" pc_${folder} ${pc_${folder}})
endforeach()
if(SCREE_LIBRARY_TYPE STREQUAL "SHARED_LIBRARY")
  set(pc_cflags " -DSCREE_SHARED")
else()
  # Only one kind of library is installed, so these are not left for --static.
  set(pc_requires tbb)
  cmake_path(GET SCREE_QHULL_LIBRARY PARENT_PATH qhull_folder)
  cmake_path(GET SCREE_QHULL_LIBRARY STEM qhull_name)
  string(REGEX REPLACE "^lib" "" qhull_name ${qhull_name})
  if(NOT qhull_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set(pc_libs " -L${qhull_folder}")
  endif()
  foreach(library IN LISTS qhull_name cxx_runtime)
    string(APPEND pc_libs " -l${library}")
  endforeach()
  string(APPEND pc_libs " -pthread")
endif()
configure_file(cmake/scree.pc.in package/scree.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/scree.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
