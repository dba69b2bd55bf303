# Gives scree::zoltan if the library is found. Debian names it for Trilinos, of which it is a part.
find_library(SCREE_ZOLTAN_LIBRARY NAMES zoltan trilinos_zoltan)
mark_as_advanced(SCREE_ZOLTAN_LIBRARY)
if(SCREE_ZOLTAN_LIBRARY AND NOT TARGET scree::zoltan)
  add_library(scree::zoltan UNKNOWN IMPORTED)
  set_target_properties(scree::zoltan PROPERTIES IMPORTED_LOCATION ${SCREE_ZOLTAN_LIBRARY})
endif()
