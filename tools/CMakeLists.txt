scree_tool_folder()

add_subdirectory(cli)
add_subdirectory(mpi)
add_subdirectory(view)
