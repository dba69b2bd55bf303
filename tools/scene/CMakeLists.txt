scree_add_tool_library(scree_scene
  SOURCES body_reader.cpp convex_part.cpp fill.cpp lattice.cpp load_scene.cpp make_world.cpp shape_reader.cpp
  LIBRARIES scree_input scree_output)
