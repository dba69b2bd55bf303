find_package(CLI11 2.1 REQUIRED)

scree_add_tool_library(scree_command_line SOURCES command_line.cpp view_command.cpp
  LIBRARIES scree_run scree_bench_study CLI11::CLI11)
target_compile_definitions(scree_command_line PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
if(NOT MSVC)
  # Reading flags takes no time, and optimising CLI11 takes a good deal.
  target_compile_options(scree_command_line PRIVATE -O0)
endif()

add_executable(scree_cli main.cpp)
scree_target_options(scree_cli)
set_target_properties(scree_cli PROPERTIES OUTPUT_NAME scree)
target_link_libraries(scree_cli PRIVATE scree_command_line)
