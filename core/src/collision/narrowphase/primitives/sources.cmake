list(APPEND kernels
  src/collision/narrowphase/primitives/box_box.cpp
  src/collision/narrowphase/primitives/plane.cpp
  src/collision/narrowphase/primitives/round.cpp)
