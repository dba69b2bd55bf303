list(APPEND sources src/bytes/crc32.cpp)
