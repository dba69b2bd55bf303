if(NOT TARGET scree::distributed)
  return()
endif()

add_executable(distributed_tests borders_test.cpp elastic_test.cpp life_test.cpp main.cpp periodic_test.cpp refinement_test.cpp)
scree_target_options(distributed_tests)
target_compile_options(distributed_tests PRIVATE -O0)
target_include_directories(distributed_tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(distributed_tests PRIVATE scree_test_support scree::distributed)

# Open MPI on one host, over shared memory alone, with more ranks than cores, and as root in a container.
set(environment OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_plm_rsh_agent=false OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0)
set(tests)
foreach(ranks 2 3 4)
  add_test(NAME Distributed.On${ranks}Ranks COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:distributed_tests>)
  list(APPEND tests Distributed.On${ranks}Ranks)
endforeach()
if(TARGET scree_mpi AND SCREE_VTK_PYTHON)
  add_test(NAME Distributed.Program COMMAND ${SCREE_VTK_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/program_test.py
    ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:scree_mpi> $<TARGET_FILE:scree_cli>)
  list(APPEND tests Distributed.Program)
endif()
# A rank that waits spins, which would starve the others if another test ran beside them.
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" RUN_SERIAL ON TIMEOUT 600)
