# Makes scree::qhull, if the library is there. Not every distribution ships Qhull's CMake package, so it is found by name.
find_library(SCREE_QHULL_LIBRARY NAMES qhull_r qhullstatic_r)
mark_as_advanced(SCREE_QHULL_LIBRARY)
if(SCREE_QHULL_LIBRARY AND NOT TARGET scree::qhull)
  add_library(scree::qhull UNKNOWN IMPORTED)
  set_target_properties(scree::qhull PROPERTIES IMPORTED_LOCATION ${SCREE_QHULL_LIBRARY})
endif()
