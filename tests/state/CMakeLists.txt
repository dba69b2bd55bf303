find_package(ZLIB REQUIRED)

scree_add_test(state_tests
  SOURCES checkpoint_test.cpp fairground.cpp large_world_test.cpp network_test.cpp refinement_control_test.cpp
          schema_test.cpp snapshot_test.cpp stepping_test.cpp
  LIBRARIES scree_scene scree_parallel ZLIB::ZLIB)
target_compile_definitions(state_tests PRIVATE SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
target_include_directories(state_tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
