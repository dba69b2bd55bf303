list(APPEND sources
  src/collision/broadphase/bounds_tree.cpp src/collision/broadphase/grid_layout.cpp src/collision/broadphase/motion_gauge.cpp
  src/collision/broadphase/pair_store.cpp src/collision/broadphase/pair_tree.cpp src/collision/broadphase/tree_packing.cpp)
list(APPEND kernels
  src/collision/broadphase/pair_sort.cpp src/collision/broadphase/pillar_sort.cpp src/collision/broadphase/pillar_sweep.cpp
  src/collision/broadphase/sweep_and_prune.cpp src/collision/broadphase/tree_pairs.cpp)
