list(APPEND sources src/snapshot/copy_state.cpp src/snapshot/snapshot.cpp)
