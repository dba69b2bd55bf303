scree_add_tool_library(scree_output
  SOURCES output_directory.cpp output_file.cpp peak_memory.cpp poly_data.cpp temporaries.cpp text.cpp)
target_link_libraries(scree_output PRIVATE nlohmann_json::nlohmann_json)
