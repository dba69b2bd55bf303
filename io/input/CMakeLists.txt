find_package(ICU REQUIRED COMPONENTS uc)
include(${PROJECT_SOURCE_DIR}/cmake/libcsv.cmake)

scree_add_tool_library(scree_input
  SOURCES csv_reader.cpp flag_values.cpp input_file.cpp json_reader.cpp json_value.cpp lammps_dump.cpp mesh_file.cpp
          polygon.cpp sheet.cpp sheet_headings.cpp suggest.cpp text_file.cpp written_number.cpp
  LIBRARIES scree_output)
target_link_libraries(scree_input PRIVATE ICU::uc nlohmann_json::nlohmann_json scree::libcsv)
