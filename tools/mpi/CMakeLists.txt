if(NOT TARGET scree::distributed)
  return()
endif()

add_executable(scree_mpi division.cpp main.cpp mpi_processes.cpp ranks.cpp scene_part.cpp)
scree_target_options(scree_mpi)
set_target_properties(scree_mpi PROPERTIES OUTPUT_NAME scree-mpi)
# For parallel/cpu_quota.hpp alone.
target_include_directories(scree_mpi PRIVATE ${PROJECT_SOURCE_DIR}/parallel/include)
target_link_libraries(scree_mpi PRIVATE scree_command_line scree::distributed)
