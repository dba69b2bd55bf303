# Stands in for the package that tinygltf's own build installs.
add_library(tinygltf::tinygltf INTERFACE IMPORTED)
