list(APPEND sources src/base/bytes/crc32.cpp)
