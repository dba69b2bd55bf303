scree_add_test(equipment_tests SOURCES held_force_test.cpp regions_test.cpp rotors_test.cpp trajectories_test.cpp LIBRARIES scree)
# For the seeded generator in scene/random.hpp.
target_include_directories(equipment_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
