list(APPEND sources src/step/reports/body_log.cpp src/step/reports/contact_log.cpp src/step/reports/load_table.cpp
  src/step/reports/part_log.cpp src/step/reports/reporter.cpp src/step/reports/sensor_log.cpp src/step/reports/shape_overlap.cpp src/step/reports/touch.cpp)
list(APPEND sources src/step/reports/child_log.cpp src/step/reports/sensor_pairs.cpp src/step/reports/trails.cpp
  src/step/reports/visits.cpp src/step/reports/forgetting.cpp)
