foreach(name bullet_trails fast_bodies impact_points impact_solver mesh_cast new_paths path ricochets seam_impacts time_of_impact traced_paths)
  list(APPEND sources src/collision/continuous/${name}.cpp)
endforeach()
