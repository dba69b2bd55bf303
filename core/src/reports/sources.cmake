list(APPEND sources src/reports/body_log.cpp src/reports/contact_log.cpp src/reports/load_table.cpp
  src/reports/part_log.cpp src/reports/reporter.cpp src/reports/sensor_log.cpp src/reports/shape_overlap.cpp src/reports/touch.cpp)
