include(${PROJECT_SOURCE_DIR}/cmake/tinygltf.cmake)

scree_add_tool_library(scree_gltf
  SOURCES accessors.cpp bodies.cpp colliders.cpp document.cpp driven_mass.cpp filters.cpp implicit_shapes.cpp
          joint_rules.cpp joints.cpp load_gltf.cpp materials.cpp meshes.cpp motion.cpp nodes.cpp recorded_meshes.cpp
          recorder.cpp scene_builder.cpp transform.cpp
  LIBRARIES scree_scene)
target_link_libraries(scree_gltf PRIVATE scree::tinygltf)
