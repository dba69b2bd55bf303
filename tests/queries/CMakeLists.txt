find_package(ccd REQUIRED)
scree_add_test(query_tests SOURCES brute_force_test.cpp query_rules_test.cpp LIBRARIES scree ccd Threads::Threads)
# For the seeded generator in scene/random.hpp.
target_include_directories(query_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
