// Charts as SVG that stands alone and can also be set inside HTML.
#pragma once

#include <string>
#include <vector>

namespace scree::tools::bench {

struct Point {
  double x = 0;
  double y = 0;
};

struct Line {
  std::string label;
  std::vector<Point> points;
  bool is_guide = false;      ///< an ideal and not a measurement: grey, dashed and without markers
  bool is_projected = false;  ///< dashed, without markers, and in the colour of the line before it
};

struct Axis {
  std::string label;
  bool logarithmic = false;   ///< its values must then be above 0; a linear axis starts at 0
  std::vector<double> ticks;  ///< at least two, ascending; round numbers if empty
};

struct LineChart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Line> lines;
};

/// Bars of one length, each divided in proportion to its parts.
struct ShareChart {
  struct Bar {
    std::string label;
    std::string total;
    std::vector<double> parts;
  };
  std::string title;
  std::vector<std::string> part_names;
  std::vector<Bar> bars;
};

std::string svg(const LineChart& chart);
std::string svg(const ShareChart& chart);

}  // namespace scree::tools::bench
