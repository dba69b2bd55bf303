scree_tool_folder()

scree_add_tool_library(scree_bench_study
  SOURCES command.cpp counting_memory.cpp machine.cpp pinning.cpp plot.cpp projecting.cpp projection_report.cpp
          recorder.cpp report.cpp result_files.cpp result_tables.cpp results.cpp study.cpp
  LIBRARIES scree_bench_scenes)
# For parallel/cpu_quota.hpp alone.
target_include_directories(scree_bench_study PRIVATE ${PROJECT_SOURCE_DIR}/parallel/include)
target_link_libraries(scree_bench_study PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(scree_bench_study PUBLIC SCREE_VERSION="${PROJECT_VERSION}")
