find_package(TBB REQUIRED)
scree_add_test(events_tests
  SOURCES
    body_events_test.cpp contact_events_test.cpp fast_bodies_test.cpp filters_test.cpp loads_test.cpp
    reliability_test.cpp sensors_test.cpp surfaces_test.cpp
    children_test.cpp contact_hook_test.cpp swept_sensors_test.cpp
  LIBRARIES scree scree_parallel TBB::tbb)
# For the seeded generator in scene/random.hpp.
target_include_directories(events_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
