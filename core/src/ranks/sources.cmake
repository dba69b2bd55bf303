# Only scree::distributed compiles these, so a build without MPI does not pay for them.
foreach(name checkpoint ghosts global_id_map halo_exchange history islands migration migration_packet rank_bounds subdomain)
  list(APPEND sources ${CMAKE_CURRENT_LIST_DIR}/${name}.cpp)
endforeach()
