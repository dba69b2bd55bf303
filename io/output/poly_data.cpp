#include "output/poly_data.hpp"

#include <array>
#include <vector>

#include "output/text.hpp"

namespace scree::tools {

std::int64_t PolyData::point_count() const { return static_cast<std::int64_t>(points_.size() / sizeof(Position)); }

void PolyData::write(std::ostream& stream) const {
  const auto cell_size = static_cast<std::size_t>(cells_);
  const std::size_t cell_count = corners_.size() / sizeof(std::int64_t) / cell_size;
  std::string ends;
  for (std::size_t cell = 1; cell <= cell_count; ++cell) append_bytes(ends, std::uint64_t{cell * cell_size});

  std::vector<std::string_view> blocks;
  std::uint64_t offset = 0;
  const auto declare = [&](const char* name, std::string_view type, int components, std::string_view bytes) {
    stream << "<DataArray Name='" << name << "' type='" << type << "' NumberOfComponents='" << number_text(components)
           << "' format='appended' offset='" << number_text(offset) << "'/>\n";
    blocks.push_back(bytes);
    offset += sizeof(std::uint64_t) + bytes.size();
  };
  const char* element = std::array{"Verts", "Lines", "Polys"}[cell_size - 1];
  stream << R"(<?xml version="1.0"?>)" << '\n'
         << R"(<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">)"
         << "\n<PolyData>\n<Piece NumberOfPoints='" << number_text(point_count()) << "' NumberOf" << element << "='"
         << number_text(cell_count) << "'>\n<PointData>\n";
  for (const Array& array : point_arrays_) declare(array.name, array.type, array.components, array.bytes);
  stream << "</PointData>\n<CellData>\n";
  for (const Array& array : cell_arrays_) declare(array.name, array.type, array.components, array.bytes);
  stream << "</CellData>\n<Points>\n";
  declare("Points", "Float64", 3, points_);
  stream << "</Points>\n<" << element << ">\n";
  declare("connectivity", "Int64", 1, corners_);
  declare("offsets", "Int64", 1, ends);
  stream << "</" << element << ">\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_";
  for (const std::string_view block : blocks) {
    std::string size;
    append_bytes(size, std::uint64_t{block.size()});
    stream << size << block;
  }
  stream << "\n</AppendedData>\n</VTKFile>\n";
}

}  // namespace scree::tools
