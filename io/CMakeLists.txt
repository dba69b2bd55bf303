scree_tool_folder()

add_subdirectory(output)
add_subdirectory(input)
add_subdirectory(scene)
add_subdirectory(gltf)
add_subdirectory(run)
