find_package(TBB REQUIRED)
scree_add_test(guest_tests SOURCES guest_test.cpp ../support/failing_new.cpp LIBRARIES scree TBB::tbb Threads::Threads)
