scree_tool_folder()

add_executable(scree_validate gas.cpp heap.cpp hopper.cpp impacts.cpp main.cpp packing.cpp silo.cpp study.cpp)
scree_target_options(scree_validate)
set_target_properties(scree_validate PROPERTIES OUTPUT_NAME scree-validate)
target_link_libraries(scree_validate PRIVATE scree_bench_study)

if(SCREE_BUILD_TESTS)
  foreach(study packing hopper gas silo heap impacts)
    add_test(NAME Validation.${study} COMMAND scree_validate --quick --threads 1 ${study})
  endforeach()
endif()
