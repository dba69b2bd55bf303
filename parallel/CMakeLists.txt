scree_engine_folder()
find_package(TBB REQUIRED)

add_library(scree_parallel OBJECT src/arena.cpp src/executor.cpp src/page_tree.cpp src/pipeline.cpp src/radix_sort.cpp
  src/replay.cpp src/task_recorder.cpp src/team.cpp src/tiling.cpp)
scree_target_options(scree_parallel)
target_include_directories(scree_parallel PUBLIC include public)
target_link_libraries(scree_parallel PRIVATE TBB::tbb Threads::Threads)
