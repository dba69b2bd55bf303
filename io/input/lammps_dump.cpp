#include "input/lammps_dump.hpp"

#include <algorithm>

#include "input/csv_reader.hpp"
#include "input/input_file.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"
#include "scree/math.hpp"

namespace scree::tools {
namespace {

struct Frame {
  double step = 0;
  double count = 0;
  Position origin;
  std::array<Position, 3> edges;
  std::optional<CsvReader> atoms;  ///< at the line that names their columns
};

double number_in(const CsvReader& line, std::size_t cell) {
  const std::optional<double> number = parse_number(line.cell(cell));
  if (!number) line.fail(in_quotes(line.cell(cell)) + " is not a number");
  return *number;
}

/// A line for each axis: its bounds and any tilt, or in the form "abc origin" an edge and a coordinate of the origin.
void read_box(CsvReader& lines, Frame& frame) {
  const bool has_edges = lines.cell(3) == "abc";
  std::array<std::array<double, 4>, 3> box{};
  for (std::size_t axis = 0; axis < 3 && lines.next(); ++axis) {
    for (std::size_t i = 0; i < 4 && i < lines.cells().size(); ++i) box[axis][i] = number_in(lines, i);
    frame.edges[axis] = {box[axis][0], box[axis][1], box[axis][2]};
  }
  const auto& [x, y, z] = box;
  frame.origin = {x[3], y[3], z[3]};
  if (has_edges) return;
  // The bounds of a tilted box are those of the upright one around it.
  const auto [xy, xz, yz] = std::array{x[2], y[2], z[2]};
  frame.origin = {x[0] - std::min(xy, 0.0) - std::min(xz, 0.0), y[0] - std::min(yz, 0.0), z[0]};
  frame.edges = {
      {{x[1] - x[0] - std::abs(xy) - std::abs(xz), 0, 0}, {xy, y[1] - y[0] - std::abs(yz), 0}, {xz, yz, z[1] - z[0]}}};
}

Frame find_frame(std::string_view dump, std::optional<double> step) {
  Frame frame;
  Frame found;
  for (CsvReader lines(dump, ' '); lines.next();) {
    const std::string item(lines.cell(0) == "ITEM:" ? lines.cell(1) : "");
    if (item == "UNITS" && lines.next() && lines.cell(0) != "si" && lines.cell(0) != "lj")
      lines.fail("the dump is in " + in_quotes(lines.cell(0)) + R"( units, and only "si" and "lj" are read)");
    if (item == "TIMESTEP" && lines.next()) frame.step = number_in(lines, 0);
    if (item == "NUMBER" && lines.next()) frame.count = number_in(lines, 0);
    if (item == "BOX") read_box(lines, frame);
    if (item == "ATOMS" && step.value_or(frame.step) == frame.step) (found = frame).atoms = lines;
  }
  if (!found.atoms) throw Error("is a LAMMPS dump with no atoms" + (step ? " at step " + fixed_text(*step, 0) : ""));
  if (!step && frame.step != found.step)
    throw Error("is cut off at step " + fixed_text(frame.step, 0) + R"(; give the table an earlier "step")");
  return found;
}

}  // namespace

std::string table_of_dump(std::string_view dump, std::optional<double> step) {
  const Frame frame = find_frame(dump, step);
  CsvReader lines = *frame.atoms;
  std::vector<std::string> header(lines.cells().begin() + 2, lines.cells().end());
  const auto column = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(header, name) - header.begin();
  };
  // Positions may be plain, unwrapped, scaled to the box, or both. The first kind that is there becomes x, y and z.
  std::string kind;
  for (const char* suffix : {"su", "s", "u", ""})
    kind = column(std::string("x") + suffix) < header.size() ? suffix : kind;
  const std::array axes{column("x" + kind), column("y" + kind), column("z" + kind)};
  if (std::ranges::max(axes) == header.size())
    lines.fail("the dump must have x, y and z, or their scaled or unwrapped kinds");
  for (const std::size_t axis : axes) header[axis].resize(1);

  std::string table = std::string(lines.row() - 1, '\n') + "step";
  for (const std::string& heading : header) table += " " + heading;
  double count = 0;
  for (std::size_t row = lines.row(); lines.next(/*needs_line_end=*/true) && lines.cell(0) != "ITEM:";
       row = lines.row(), ++count) {
    std::vector<std::string> cells = lines.cells();
    if (cells.size() != header.size()) lines.fail("must have a value for each of the dump's columns");
    if (kind.starts_with('s')) {
      Position at = frame.origin;
      for (std::size_t i = 0; i < 3; ++i) at += frame.edges[i] * number_in(lines, axes[i]);
      for (std::size_t i = 0; const double coordinate : {at.x, at.y, at.z}) cells[axes[i++]] = number_text(coordinate);
    }
    table.append(lines.row() - std::min(row, lines.row() - 1), '\n') += fixed_text(frame.step, 0);
    for (const std::string& cell : cells) table += " " + cell;
  }
  if (count != frame.count)
    frame.atoms->fail(
        fixed_text(count, 0) + " of the frame's " + fixed_text(frame.count, 0) +
        R"( atoms follow; if it was cut off, give the table an earlier "step"; if not, end its last line)");
  return table;
}

}  // namespace scree::tools
