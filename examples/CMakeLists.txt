add_executable(first_program first_program.cpp)
target_link_libraries(first_program PRIVATE scree::scree)
