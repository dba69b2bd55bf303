scree_tool_folder()

scree_add_tool_library(scree_bench_scenes
  SOURCES awkward_scenes.cpp catalogue.cpp cliff_scenes.cpp copies.cpp crowd_scenes.cpp jointed_scenes.cpp judge.cpp
          scene_parts.cpp scenery_scenes.cpp shape_scenes.cpp standard_scenes.cpp table.cpp workload.cpp
  LIBRARIES scree_run)
target_link_libraries(scree_bench_scenes PRIVATE nlohmann_json::nlohmann_json)
