list(APPEND sources
  src/broadphase/bounds_tree.cpp src/broadphase/grid_layout.cpp src/broadphase/motion_gauge.cpp
  src/broadphase/pair_store.cpp)
list(APPEND kernels
  src/broadphase/pair_sort.cpp src/broadphase/pillar_sort.cpp src/broadphase/pillar_sweep.cpp
  src/broadphase/sweep.cpp src/broadphase/tree_pairs.cpp)
