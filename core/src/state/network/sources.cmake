list(APPEND sources src/state/network/coded_state.cpp src/state/network/momentum.cpp src/state/network/network.cpp src/state/network/packet.cpp)
