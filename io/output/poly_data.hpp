// VTK's XML format for points, lines and triangles (.vtp), with its arrays appended as raw bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <ostream>
#include <string>
#include <type_traits>

#include "output/bytes.hpp"
#include "scree/math.hpp"

namespace scree::tools {

/// The values of one array, of which a point or a cell has one or a few.
template <class Number>
class VtkValues {
 public:
  explicit VtkValues(std::string& bytes) : bytes_(bytes) {}

  void add(Number value) const { append_bytes(bytes_, value); }
  void add(const Vector3<Number>& vector) const {
    for (const Number value : {vector.x, vector.y, vector.z}) add(value);
  }

 private:
  std::string& bytes_;
};

/// A data set whose cells are all of one kind.
class PolyData {
 public:
  /// Each kind is the number of points in a cell.
  enum class Cells : std::uint8_t { Vertices = 1, Lines = 2, Triangles = 3 };

  explicit PolyData(Cells cells) : cells_(cells) {}

  [[nodiscard]] VtkValues<double> points() { return VtkValues<double>(points_); }
  /// The indices of each cell's points, one cell after another.
  [[nodiscard]] VtkValues<std::int64_t> corners() { return VtkValues<std::int64_t>(corners_); }
  [[nodiscard]] std::int64_t point_count() const;

  /// These two add an array. Its name is written into the XML as it is.
  template <class Number>
  [[nodiscard]] VtkValues<Number> point_array(const char* name, int components = 1) {
    return add_array<Number>(point_arrays_, name, components);
  }
  template <class Number>
  [[nodiscard]] VtkValues<Number> cell_array(const char* name, int components = 1) {
    return add_array<Number>(cell_arrays_, name, components);
  }

  void write(std::ostream& stream) const;

 private:
  struct Array {
    const char* name;
    std::string type;
    int components;
    std::string bytes;
  };

  template <class Number>
  static VtkValues<Number> add_array(std::deque<Array>& arrays, const char* name, int components) {
    const char* kind = std::is_floating_point_v<Number> ? "Float" : std::is_signed_v<Number> ? "Int" : "UInt";
    arrays.push_back({name, kind + std::to_string(8 * sizeof(Number)), components, {}});
    return VtkValues<Number>(arrays.back().bytes);
  }

  Cells cells_;
  std::string points_;
  std::string corners_;
  std::deque<Array> point_arrays_;
  std::deque<Array> cell_arrays_;
};

}  // namespace scree::tools
