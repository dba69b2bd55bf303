find_package(CLI11 2.1 REQUIRED)

add_executable(scree_cli main.cpp view_command.cpp)
scree_target_options(scree_cli)
set_target_properties(scree_cli PROPERTIES OUTPUT_NAME scree)
target_compile_definitions(scree_cli PRIVATE SCREE_VERSION="${PROJECT_VERSION}")
target_link_libraries(scree_cli PRIVATE scree_run scree_bench_tools CLI11::CLI11)
if(NOT MSVC)
  # Reading flags takes no time, and optimising CLI11 takes a good deal.
  target_compile_options(scree_cli PRIVATE -O0)
endif()
