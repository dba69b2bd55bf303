scree_add_tool_library(scree_scene
  SOURCES body_reader.cpp body_table.cpp convex_part.cpp emitter.cpp fill.cpp geometry_reader.cpp joint_reader.cpp
          lattice.cpp link_reader.cpp load_scene.cpp make_world.cpp material_reader.cpp mix.cpp population.cpp room.cpp
          scene_world.cpp scene_world_bytes.cpp shape_reader.cpp sizes.cpp surfaces.cpp
  LIBRARIES scree_input scree_output)
