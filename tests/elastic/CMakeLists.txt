scree_add_test(elastic_tests
  SOURCES beds_test.cpp cohesion_test.cpp impacts_test.cpp loads_test.cpp squeezes_test.cpp
  LIBRARIES scree)
