scree_add_tool_library(scree_bench_tools
  SOURCES catalogue.cpp cliff_scenes.cpp command.cpp copies.cpp counting_memory.cpp jointed_scenes.cpp judge.cpp
          machine.cpp plot.cpp recorder.cpp report.cpp result_files.cpp result_tables.cpp results.cpp scene_parts.cpp
          scenery_scenes.cpp standard_scenes.cpp study.cpp table.cpp workload.cpp
  LIBRARIES scree_run)
# For parallel/cpu_quota.hpp alone.
target_include_directories(scree_bench_tools PRIVATE ${PROJECT_SOURCE_DIR}/parallel/include)
target_link_libraries(scree_bench_tools PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(scree_bench_tools PUBLIC SCREE_VERSION="${PROJECT_VERSION}")
