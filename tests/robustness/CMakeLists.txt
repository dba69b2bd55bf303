# It is not optimised, like the tests. io/ is searched for the seeded generator in scene/random.hpp.
add_library(scree_every_feature STATIC every_feature.cpp every_grain.cpp)
scree_target_options(scree_every_feature)
target_compile_options(scree_every_feature PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
target_include_directories(scree_every_feature PUBLIC
  ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/io ${PROJECT_SOURCE_DIR}/parallel/include)
target_link_libraries(scree_every_feature PUBLIC scree)

scree_add_test(robustness_tests
  SOURCES
    callbacks_test.cpp every_feature_test.cpp random_calls.cpp random_calls_test.cpp random_values.cpp
    set_aside_test.cpp ../support/failing_new.cpp
  LIBRARIES scree_every_feature)

# The programs whose output .ci/full compares.
add_executable(every_feature every_feature_main.cpp)
scree_target_options(every_feature)
target_link_libraries(every_feature PRIVATE scree_every_feature)
if(SCREE_BUILD_TOOLS)
  add_executable(scene_hashes scene_hashes.cpp)
  scree_target_options(scene_hashes)
  target_link_libraries(scene_hashes PRIVATE scree_scene)
endif()
