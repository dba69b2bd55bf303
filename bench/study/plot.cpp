#include "bench/study/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "bench/scenes/table.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

constexpr double width = 760;
constexpr double top = 44;
constexpr double legend_left = 570;
constexpr double row_height = 20;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then some darker ones.
constexpr std::array palette{"#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7",
                             "#f0e442", "#332288", "#882255", "#999933", "#666666", "#000000"};

std::string colour(std::size_t index) { return palette[index % palette.size()]; }

std::string attribute(const std::string& name, const std::string& value) { return " " + name + "=\"" + value + "\""; }
std::string attribute(const std::string& name, double value) { return attribute(name, fixed_text(value, 1)); }

/// Keeps the end of a long label, which is where a path has its file name.
std::string shortened(const std::string& label) {
  constexpr std::size_t longest = 26;
  if (label.size() <= longest) return label;
  std::size_t start = label.size() - (longest - 2);
  while (start < label.size() && (static_cast<unsigned char>(label[start]) & 0xC0) == 0x80) ++start;
  return "…" + label.substr(start);
}

class Canvas {
 public:
  void text(Point at, const std::string& text, const std::string& anchor, const std::string& attributes = {}) {
    body_ += "<text" + attribute("x", at.x) + attribute("y", at.y + 4) + attribute("text-anchor", anchor) + attributes +
             ">" + markup_text(text) + "</text>\n";
  }
  void line(const std::vector<Point>& points, const std::string& attributes) {
    std::string list;
    for (const Point& point : points) list += fixed_text(point.x, 1) + "," + fixed_text(point.y, 1) + " ";
    body_ += "<polyline" + attribute("points", list) + attribute("fill", "none") + attributes + "/>\n";
  }
  void dot(Point at, const std::string& fill, const std::string& hint) {
    shape("circle", attribute("cx", at.x) + attribute("cy", at.y) + attribute("r", 3.5), fill, hint);
  }
  void box(Point corner, Point size, const std::string& fill, const std::string& hint) {
    shape(
        "rect",
        attribute("x", corner.x) + attribute("y", corner.y) + attribute("width", size.x) + attribute("height", size.y),
        fill, hint);
  }
  /// Returns the place for the entry's sample.
  Point legend_entry(const std::string& label) {
    const Point sample{legend_left, top + row_height / 2 + row_height * legend_rows_++};
    text({sample.x + 28, sample.y}, shortened(label), "start", attribute("font-size", 11));
    return sample;
  }

  [[nodiscard]] std::string finish(const std::string& title, double least_height) const {
    const double height = std::max(least_height, top + row_height * (legend_rows_ + 1));
    return R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" font-family="sans-serif" font-size="12" fill="#222")" +
           attribute("width", width) + attribute("height", height) +
           attribute("viewBox", "0 0 " + number_text(width) + " " + number_text(height)) + ">\n<title>" +
           markup_text(title) + "</title>\n" + R"(<rect width="100%" height="100%" fill="#fff"/>)" + "\n" +
           R"(<text x="12" y="24" font-size="15" font-weight="bold">)" + markup_text(title) + "</text>\n" + body_ +
           "</svg>\n";
  }

 private:
  /// A browser shows the hint when the pointer is over the shape.
  void shape(const std::string& tag, const std::string& attributes, const std::string& fill, const std::string& hint) {
    body_ +=
        "<" + tag + attributes + attribute("fill", fill) + "><title>" + markup_text(hint) + "</title></" + tag + ">\n";
  }

  std::string body_;
  int legend_rows_ = 0;
};

double decade_below(double value) { return std::pow(10.0, std::floor(std::log10(value))); }

std::vector<double> linear_ticks(double most) {
  const double decade = decade_below(most);
  const double step = decade * (most > 5 * decade ? 2 : most > 2 * decade ? 1 : most > 1.2 * decade ? 0.5 : 0.2);
  std::vector<double> ticks{0};
  while (ticks.back() < most) ticks.push_back(step * static_cast<double>(ticks.size()));
  return ticks;
}

/// Powers of ten, with 2 and 5 between them where the range is short.
std::vector<double> logarithmic_ticks(double least, double most) {
  const std::vector<double> multiples = most > 100 * least ? std::vector<double>{1} : std::vector<double>{1, 2, 5};
  std::vector<double> ticks;
  for (double decade = decade_below(least);; decade *= 10) {
    for (const double multiple : multiples) {
      if (multiple * decade <= least) ticks.clear();
      ticks.push_back(multiple * decade);
      if (ticks.size() > 1 && ticks.back() >= most) return ticks;
    }
  }
}

/// Places values between two pixels.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<Line>& lines, double Point::*coordinate, double from, double to)
      : ticks_(axis.ticks), logarithmic_(axis.logarithmic), from_(from), to_(to) {
    std::vector<double> values;
    for (const Line& line : lines) {
      for (const Point& point : line.points) values.push_back(point.*coordinate);
    }
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    constexpr double overhang = 1.15;  // so that 980 does not bring in the whole decade below 1,000
    if (ticks_.empty()) {
      ticks_ =
          logarithmic_ ? logarithmic_ticks(*least * overhang, *most / overhang) : linear_ticks(*most > 0 ? *most : 1);
    }
    low_ = warped(std::min(*least, ticks_.front()));
    high_ = warped(std::max(*most, ticks_.back()));
  }

  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
  double operator()(double value) const { return from_ + (to_ - from_) * (warped(value) - low_) / (high_ - low_); }

 private:
  [[nodiscard]] double warped(double value) const { return logarithmic_ ? std::log(value) : value; }

  std::vector<double> ticks_;
  bool logarithmic_;
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 0;
};

std::string stroke_of(const Line& line, std::size_t index) {
  if (line.is_guide) return attribute("stroke", "#888") + attribute("stroke-dasharray", "5 4");
  const std::string dashes = line.is_projected        ? attribute("stroke-dasharray", "8 4")
                             : index < palette.size() ? ""
                                                      : attribute("stroke-dasharray", "2 2");
  return attribute("stroke", colour(index)) + attribute("stroke-width", 2) + dashes;
}

}  // namespace

std::string svg(const LineChart& chart) {
  constexpr double left = 70;
  constexpr double right = legend_left - 30;
  constexpr double bottom = 330;
  const Scale x(chart.x, chart.lines, &Point::x, left, right);
  const Scale y(chart.y, chart.lines, &Point::y, bottom, top);
  const std::string grid = attribute("stroke", "#e2e2e2");

  Canvas canvas;
  double free_from = 0;
  for (const double tick : x.ticks()) {
    canvas.line({{x(tick), top}, {x(tick), bottom}}, grid);
    const std::string label = short_text(tick);
    const double half_width = 4.0 * static_cast<double>(label.size());
    if (x(tick) - half_width < free_from) continue;
    canvas.text({x(tick), bottom + 14}, label, "middle");
    free_from = x(tick) + half_width + 4;
  }
  for (const double tick : y.ticks()) {
    canvas.line({{left, y(tick)}, {right, y(tick)}}, grid);
    canvas.text({left - 8, y(tick)}, short_text(tick), "end");
  }
  canvas.text({(left + right) / 2, bottom + 34}, chart.x.label, "middle");
  canvas.text({-(top + bottom) / 2, 16}, chart.y.label, "middle", attribute("transform", "rotate(-90)"));

  std::size_t colours = 0;
  for (const Line& line : chart.lines) {
    colours += line.is_projected && colours != 0 ? 0 : 1;
    const std::size_t index = colours - 1;
    std::vector<Point> pixels;
    for (const Point& point : line.points) {
      pixels.push_back({x(point.x), y(point.y)});
      const std::string hint = line.label + ": " + figure_text(point.y) + " at " + short_text(point.x);
      if (!line.is_guide && !line.is_projected) canvas.dot(pixels.back(), colour(index), hint);
    }
    canvas.line(pixels, stroke_of(line, index));
    const Point sample = canvas.legend_entry(line.label);
    canvas.line({sample, {sample.x + 22, sample.y}}, stroke_of(line, index));
  }
  return canvas.finish(chart.title, bottom + 50);
}

std::string svg(const ShareChart& chart) {
  constexpr double left = 190;
  constexpr double length = 290;
  Canvas canvas;
  double middle = top + row_height / 2;
  for (const ShareChart::Bar& bar : chart.bars) {
    canvas.text({left - 8, middle}, shortened(bar.label), "end");
    canvas.text({left + length + 8, middle}, bar.total, "start");
    const double sum = std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0);
    double start = left;
    for (std::size_t part = 0; part < bar.parts.size(); ++part) {
      if (bar.parts[part] <= 0) continue;
      const double share = bar.parts[part] / sum;
      canvas.box({start, middle - 8}, {share * length, 16}, colour(part),
                 chart.part_names[part] + ": " + percent_text(share));
      start += share * length;
    }
    middle += row_height;
  }
  for (std::size_t part = 0; part < chart.part_names.size(); ++part) {
    const Point sample = canvas.legend_entry(chart.part_names[part]);
    canvas.box({sample.x + 10, sample.y - 6}, {12, 12}, colour(part), chart.part_names[part]);
  }
  return canvas.finish(chart.title, middle + row_height / 2);
}

}  // namespace scree::tools::bench
