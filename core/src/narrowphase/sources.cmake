list(APPEND kernels src/narrowphase/culling.cpp src/narrowphase/drafts.cpp src/narrowphase/manifolds.cpp src/narrowphase/narrow_phase.cpp)
