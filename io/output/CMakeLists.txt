scree_add_tool_library(scree_output
  SOURCES output_directory.cpp output_file.cpp partial_file.cpp peak_memory.cpp poly_data.cpp temporaries.cpp text.cpp)
# For state/checkpoint/replace_file.hpp alone.
target_include_directories(scree_output PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(scree_output PRIVATE nlohmann_json::nlohmann_json)
