# Makes scree::libcsv. The library ships no CMake package, so it is found by name.
find_library(SCREE_LIBCSV_LIBRARY csv)
find_path(SCREE_LIBCSV_INCLUDE_DIR csv.h)
mark_as_advanced(SCREE_LIBCSV_LIBRARY SCREE_LIBCSV_INCLUDE_DIR)
if(NOT SCREE_LIBCSV_LIBRARY OR NOT SCREE_LIBCSV_INCLUDE_DIR)
  message(FATAL_ERROR "Scree's programs need libcsv. Install it (libcsv-dev), or add it to CMAKE_PREFIX_PATH.")
endif()
add_library(scree::libcsv UNKNOWN IMPORTED)
set_target_properties(scree::libcsv PROPERTIES
  IMPORTED_LOCATION ${SCREE_LIBCSV_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${SCREE_LIBCSV_INCLUDE_DIR})
