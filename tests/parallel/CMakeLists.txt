find_package(TBB REQUIRED)
scree_add_test(parallel_tests SOURCES algorithms_test.cpp arena_test.cpp buffer_test.cpp cpu_quota_test.cpp
  pipeline_test.cpp team_test.cpp tracked_test.cpp
  LIBRARIES scree_parallel TBB::tbb)
