find_package(TBB REQUIRED)
scree_add_test(joints_tests
  SOURCES assemblies_test.cpp crowds_test.cpp drives_test.cpp energy_test.cpp life_test.cpp single_joint_test.cpp
    stiffness_test.cpp
  LIBRARIES scree scree_parallel TBB::tbb)
scree_add_test(joint_control_tests
  SOURCES couplings_test.cpp definitions_test.cpp pose_drive_test.cpp reset_test.cpp servo_test.cpp
  LIBRARIES scree scree_parallel)
# For the seeded generator in scene/random.hpp.
target_include_directories(joints_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
target_include_directories(joint_control_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
