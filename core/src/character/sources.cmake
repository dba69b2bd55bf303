list(APPEND sources
  src/character/character.cpp src/character/impacts.cpp src/character/limits.cpp src/character/move.cpp
  src/character/surroundings.cpp src/character/walk.cpp)
