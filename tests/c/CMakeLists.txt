# These are C99, so that the header and its structs are seen as a C compiler sees them.
foreach(topic boundary controls hooks host physics)
  add_executable(c_${topic}_test ${topic}_test.c)
  scree_target_options(c_${topic}_test)
  target_link_libraries(c_${topic}_test PRIVATE scree::scree)
  add_test(NAME C99.${topic} COMMAND c_${topic}_test)
endforeach()

scree_add_test(c_twin_tests SOURCES growth_test.cpp twin_test.cpp LIBRARIES scree Threads::Threads)
