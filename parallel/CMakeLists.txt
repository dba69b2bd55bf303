find_package(TBB REQUIRED)

add_library(scree_parallel INTERFACE)
target_include_directories(scree_parallel INTERFACE include)
