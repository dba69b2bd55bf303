list(APPEND sources src/draw/colours.cpp src/draw/overlays.cpp src/draw/part_meshes.cpp src/draw/tessellate.cpp)
