scree_add_test(character_tests SOURCES course_test.cpp dynamics_test.cpp crowd_test.cpp LIBRARIES scree)
# For the seeded generator in scene/random.hpp.
target_include_directories(character_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
