#include "bench/scenes/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "bench/scenes/statistics.hpp"
#include "bench/scenes/table.hpp"
#include "output/text.hpp"
#include "run/percentile.hpp"

namespace scree::tools::bench {
namespace {

constexpr std::array figure_names{"escaped",       "max_drift", "overlap_p99",  "deep_overlaps", "rms_speed",
                                  "mean_height",   "lowest",    "energy_error", "beneath",       "joint_gap_mean",
                                  "joint_gap_p99", "hits",      "mean_distance"};

double squared_length(const Vec3& v) { return dot(vector_cast<double>(v), vector_cast<double>(v)); }

bool is_finite(const BodyState& state) {
  const Position& p = state.position;
  const Quat& q = state.orientation;
  return std::isfinite(p.x + p.y + p.z + q.x + q.y + q.z + q.w + squared_length(state.velocity) +
                       squared_length(state.angular_velocity));
}

Quaternion<double> wide_rotation(const Quat& q) { return normalized(Quaternion<double>{q.x, q.y, q.z, q.w}); }

using Cell = std::array<std::int32_t, 3>;

/// Neighbouring cells are still neighbours after clamping, so no pair is lost.
Cell cell_of(const Position& point, double pitch) {
  const auto index = [pitch](double c) {
    return static_cast<std::int32_t>(std::clamp(std::floor(c / pitch), -1e9, 1e9));
  };
  return {index(point.x), index(point.y), index(point.z)};
}

struct Ball {
  Cell cell{};
  float radius = 0;
  Position centre;
};

/// Sorts the balls into cells as wide as the largest. The three cells of a neighbouring row are then one run of the
/// array, and the start of that run only moves forward.
std::vector<double> depths_among(std::vector<Ball> balls) {
  float largest = 0;
  for (const Ball& ball : balls) largest = std::max(largest, ball.radius);
  for (Ball& ball : balls) ball.cell = cell_of(ball.centre, 2.0 * largest);
  std::sort(balls.begin(), balls.end(), [](const Ball& a, const Ball& b) { return a.cell < b.cell; });

  std::vector<double> depths;
  for (const auto& [dx, dy] : {std::pair{0, 0}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}) {
    std::size_t run = 0;
    for (std::size_t i = 0; i < balls.size(); ++i) {
      const Ball& ball = balls[i];
      const Cell first{ball.cell[0] + dx, ball.cell[1] + dy, ball.cell[2] - 1};
      const Cell last{first[0], first[1], first[2] + 2};
      while (run < balls.size() && balls[run].cell < first) ++run;
      for (std::size_t j = std::max(run, i + 1); j < balls.size() && balls[j].cell <= last; ++j) {
        const double depth = double{ball.radius} + balls[j].radius - length(ball.centre - balls[j].centre);
        if (depth > 0) depths.push_back(depth);
      }
    }
  }
  return depths;
}

}  // namespace

bool all_pass(std::span<const Finding> findings) {
  return std::all_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.passes(); });
}

void hold_to_rival(std::span<Finding> findings, std::span<const Finding> rival) {
  for (std::size_t i = 0; i < std::min(findings.size(), rival.size()); ++i) {
    Finding& finding = findings[i];
    if (finding.rival == Rival::Ignored) continue;
    const double room = finding.rival == Rival::Matches ? rival_tolerance * rival[i].value : 0;
    finding.high = std::fmin(finding.high, rival[i].value + room);
    if (finding.rival == Rival::Matches) finding.low = std::fmax(finding.low, rival[i].value - room);
  }
}

std::string findings_text(std::span<const Finding> findings) {
  std::string text;
  for (const Finding& finding : findings) {
    if (std::isnan(finding.value)) return "the state is not finite";
    const auto shown = [&](double value) {
      return finding.rival == Rival::Matches ? rounded_text(value, 7) : short_text(value);
    };
    text += (text.empty() ? "" : ", ") + finding.name + " " + shown(finding.value);
    if (finding.value < finding.low) text += " (under " + shown(finding.low) + ")";
    if (finding.value > finding.high) text += " (over " + shown(finding.high) + ")";
  }
  return text;
}

Judge::Judge(const Scene& scene, QualityRules rules) : rules_(std::move(rules)) {
  if (rules_.limits.empty()) return;
  const bool needs_starts = std::any_of(rules_.limits.begin(), rules_.limits.end(),
                                        [](const Limit& limit) { return limit.figure == Figure::MaxDrift; });
  subjects_.reserve(scene.bodies.size());
  for (std::uint32_t index = 0; index < scene.bodies.size(); ++index) {
    const BodyDefinition& body = scene.bodies[index];
    if (needs_starts) starts_.push_back(body.position);
    if (body.motion != Motion::Dynamic) continue;
    starting_squared_speeds_ += squared_length(body.velocity);
    Subject& subject = subjects_.emplace_back(Subject{.body = index});
    const SceneShape& shape = scene.shapes[body.shape.index];
    if (const auto* sphere = std::get_if<Sphere>(&shape)) subject.radius = sphere->radius;
    if (const auto* box = std::get_if<Box>(&shape)) {
      subject.radius = std::min({box->half_extents.x, box->half_extents.y, box->half_extents.z});
      subject.is_box = true;
    }
  }
  const auto anchor_on = [&](BodyId body, const Position& point) -> Anchor {
    if (body == BodyId{}) return {body, point};
    const BodyDefinition& start = scene.bodies[body.index];
    return {body, rotate(inverse(wide_rotation(start.orientation)), point - start.position)};
  };
  for (const JointDefinition& joint : scene.joints) {
    if (const auto& frames = joint.frames) {
      joints_.push_back({Anchor{joint.first, (*frames)[0].position}, Anchor{joint.second, (*frames)[1].position}});
      continue;
    }
    joints_.push_back(
        {anchor_on(joint.first, joint.anchor), anchor_on(joint.second, joint.second_anchor.value_or(joint.anchor))});
  }
}

std::vector<Finding> Judge::assess(std::span<const BodyState> states, std::span<const double> hits) const {
  const bool finite = std::all_of(states.begin(), states.end(), is_finite);
  std::vector<Finding> findings;
  findings.reserve(rules_.limits.size());
  for (const Limit& limit : rules_.limits) {
    findings.push_back(
        {.name = figure_names[static_cast<std::size_t>(limit.figure)],
         .value = finite ? measure(limit.figure, states, hits) : std::numeric_limits<double>::quiet_NaN(),
         .low = limit.low,
         .high = limit.high,
         .rival = limit.rival});
  }
  return findings;
}

double Judge::measure(Figure figure, std::span<const BodyState> states, std::span<const double> hits) const {
  const auto sum_of = [&](auto term) {
    double sum = 0;
    for (const Subject& subject : subjects_) sum += term(states[subject.body]);
    return sum;
  };
  const auto squared_speed = [](const BodyState& state) { return squared_length(state.velocity); };
  const auto count = static_cast<double>(subjects_.size());

  switch (figure) {
    case Figure::Escaped:
      return sum_of([&](const BodyState& state) { return rules_.contains(state.position) ? 0 : 1; });
    case Figure::MaxDrift: {
      double drift = 0;
      for (const Subject& subject : subjects_) {
        drift = std::max(drift, length(states[subject.body].position - starts_[subject.body]));
      }
      return drift;
    }
    case Figure::OverlapP99:
      return percentile_99(overlap_depths(states, false));
    case Figure::DeepOverlaps: {
      const std::vector<double> depths = overlap_depths(states, true);
      return static_cast<double>(
          std::count_if(depths.begin(), depths.end(), [](double depth) { return depth > deep_overlap; }));
    }
    case Figure::RmsSpeed:
      return std::sqrt(sum_of(squared_speed) / count);
    case Figure::MeanHeight:
      return sum_of([](const BodyState& state) { return state.position.y; }) / count;
    case Figure::Lowest: {
      double lowest = std::numeric_limits<double>::infinity();
      for (const Subject& subject : subjects_) lowest = std::min(lowest, states[subject.body].position.y);
      return lowest;
    }
    case Figure::Beneath:
      return sum_of([&](const BodyState& state) { return rules_.is_beneath(state.position) ? 1 : 0; });
    case Figure::JointGapMean:
      return mean(joint_gaps(states));
    case Figure::JointGapP99:
      return percentile_99(joint_gaps(states));
    case Figure::Hits:
      return static_cast<double>(hits.size());
    case Figure::MeanDistance:
      return hits.empty() ? 0 : mean(hits);
    case Figure::EnergyError:
      break;
  }
  return std::abs(sum_of(squared_speed) / starting_squared_speeds_ - 1);
}

std::vector<double> Judge::joint_gaps(std::span<const BodyState> states) const {
  const auto in_world = [&](const Anchor& anchor) {
    if (anchor.body == BodyId{}) return anchor.point;
    const BodyState& state = states[anchor.body.index];
    return state.position + rotate(wide_rotation(state.orientation), anchor.point);
  };
  std::vector<double> gaps;
  gaps.reserve(joints_.size());
  for (const auto& [first, second] : joints_) gaps.push_back(length(in_world(second) - in_world(first)));
  return gaps;
}

std::vector<double> Judge::overlap_depths(std::span<const BodyState> states, bool of_boxes) const {
  std::vector<Ball> balls;
  balls.reserve(subjects_.size());
  for (const Subject& subject : subjects_) {
    if (subject.radius > 0 && subject.is_box == of_boxes) {
      balls.push_back({.radius = subject.radius, .centre = states[subject.body].position});
    }
  }
  return depths_among(std::move(balls));
}

}  // namespace scree::tools::bench
