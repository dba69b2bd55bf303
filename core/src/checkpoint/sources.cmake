list(APPEND sources src/checkpoint/body_section.cpp src/checkpoint/checkpoint.cpp src/checkpoint/continuation.cpp
  src/checkpoint/files.cpp src/checkpoint/frames.cpp src/checkpoint/joint_section.cpp src/checkpoint/report_section.cpp
  src/checkpoint/replace_file.cpp src/checkpoint/shape_section.cpp src/checkpoint/sleep_section.cpp)
