scree_add_tool_library(scree_scene
  SOURCES body_reader.cpp body_table.cpp convex_part.cpp emitter.cpp field_reader.cpp fill.cpp geometry_reader.cpp
          joint_reader.cpp lattice.cpp link_reader.cpp load_scene.cpp make_world.cpp material_reader.cpp mix.cpp
          obstacles.cpp population.cpp region_index.cpp room.cpp scene_world.cpp scene_world_bytes.cpp shape_reader.cpp
          name_finder.cpp periodic_scene.cpp sink.cpp sizes.cpp surfaces.cpp timeline.cpp timeline_reader.cpp
  LIBRARIES scree_input scree_output)
# For the declarations and the codec of schema/, which are only headers.
target_include_directories(scree_scene PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
