if(TARGET scree_bench_study)
  scree_add_test(bench_tests SOURCES judge_test.cpp results_test.cpp scenes_test.cpp study_test.cpp
    LIBRARIES scree_bench_study)
endif()
if(TARGET scree_race)
  scree_add_test(peer_tests SOURCES peers_test.cpp LIBRARIES scree_race)
endif()
