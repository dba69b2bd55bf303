list(APPEND sources src/state/snapshot/copy_state.cpp src/state/snapshot/snapshot.cpp)
