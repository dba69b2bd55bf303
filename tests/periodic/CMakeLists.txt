scree_add_test(periodic_tests
  SOURCES driven_test.cpp features_test.cpp queries_test.cpp scenery_test.cpp wrapping_test.cpp
  LIBRARIES scree)
# For the seeded generator in scene/random.hpp.
target_include_directories(periodic_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
if(SCREE_BUILD_TOOLS)
  target_sources(periodic_tests PRIVATE scene_test.cpp)
  target_link_libraries(periodic_tests PRIVATE scree_run)
  target_compile_definitions(periodic_tests PRIVATE SCREE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
endif()
