list(APPEND sources src/network/coded_state.cpp src/network/momentum.cpp src/network/network.cpp src/network/packet.cpp)
