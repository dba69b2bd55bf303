# Makes scree::tinygltf. The library's own package and Debian's give its target different names.
find_package(TinyGLTF REQUIRED)
add_library(scree::tinygltf INTERFACE IMPORTED)
if(TARGET tinygltf::tinygltf)
  target_link_libraries(scree::tinygltf INTERFACE tinygltf::tinygltf)
else()
  target_link_libraries(scree::tinygltf INTERFACE TinyGLTF::TinyGLTF)
endif()
