list(APPEND kernels
  src/narrowphase/primitives/box_box.cpp
  src/narrowphase/primitives/plane.cpp
  src/narrowphase/primitives/round.cpp)
