scree_add_tool_library(scree_bench_tools
  SOURCES catalogue.cpp cliff_scenes.cpp copies.cpp judge.cpp machine.cpp scene_parts.cpp standard_scenes.cpp table.cpp
          workload.cpp
  LIBRARIES scree_scene)
target_link_libraries(scree_bench_tools PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(scree_bench_tools PUBLIC SCREE_VERSION="${PROJECT_VERSION}")
