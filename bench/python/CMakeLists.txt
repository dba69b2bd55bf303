add_executable(scree_pour pour.cpp)
scree_target_options(scree_pour)
set_target_properties(scree_pour PROPERTIES OUTPUT_NAME scree-pour)
target_link_libraries(scree_pour PRIVATE scree::scree)
