scree_add_tool_library(scree_input
  SOURCES flag_values.cpp input_file.cpp json_reader.cpp json_value.cpp mesh_file.cpp polygon.cpp suggest.cpp
  LIBRARIES scree_output)
target_link_libraries(scree_input PRIVATE nlohmann_json::nlohmann_json)
