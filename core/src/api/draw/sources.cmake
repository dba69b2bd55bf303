list(APPEND sources src/api/draw/colours.cpp src/api/draw/overlays.cpp src/api/draw/part_meshes.cpp src/api/draw/tessellate.cpp)
