list(APPEND sources src/api/projection/conclusion.cpp src/api/projection/core_costs.cpp src/api/projection/projector.cpp)
