list(APPEND sources src/state/checkpoint/body_section.cpp src/state/checkpoint/checkpoint.cpp src/state/checkpoint/continuation.cpp
  src/state/checkpoint/files.cpp src/state/checkpoint/frames.cpp src/state/checkpoint/joint_section.cpp src/state/checkpoint/report_section.cpp
  src/state/checkpoint/replace_file.cpp src/state/checkpoint/shape_section.cpp src/state/checkpoint/sleep_section.cpp)
