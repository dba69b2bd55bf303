scree_tool_folder()

set(studies packing hopper gas silo heap impacts chute shear)
list(TRANSFORM studies APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(scree_validate main.cpp study.cpp ${sources})
scree_target_options(scree_validate)
set_target_properties(scree_validate PROPERTIES OUTPUT_NAME scree-validate)
target_link_libraries(scree_validate PRIVATE scree_bench_study)

if(SCREE_BUILD_TESTS)
  foreach(study IN LISTS studies)
    add_test(NAME Validation.${study} COMMAND scree_validate --quick --threads 1 ${study})
  endforeach()
endif()
