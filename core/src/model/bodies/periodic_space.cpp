#include "model/bodies/periodic_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collision/broadphase/axes.hpp"

namespace scree {
namespace {

Position periodic_sides(const PeriodicBox& box) {
  const Position size = box.max - box.min;
  return {box.axes.x ? size.x : 0, box.axes.y ? size.y : 0, box.axes.z ? size.z : 0};
}

/// The counts from `first` to `last`. There are none if it is NaN.
struct CountRange {
  double first = 0;
  double last = 0;

  [[nodiscard]] int size() const { return last >= first ? static_cast<int>(std::min(last - first, 8.0)) + 1 : 0; }
};

constexpr CountRange no_counts{0, -1};

}  // namespace

CentredBox CentredBox::joined(const CentredBox& other) const {
  if (half.x < 0 || other.half.x < 0) return half.x < 0 ? other : *this;
  Position low = centre - half;
  Position high = centre + half;
  for (const std::size_t axis : axes) {
    component(low, axis) = std::min(component(low, axis), component(other.centre - other.half, axis));
    component(high, axis) = std::max(component(high, axis), component(other.centre + other.half, axis));
  }
  return between(low, high);
}

PeriodicSpace::PeriodicSpace(const PeriodicBox& box)
    : box_(box),
      is_on_(true),
      is_driven_(box.shear_rate != 0 || box.strain_rate != Vec3{} || box.pressure != Vec3{}),
      flow_(static_cast<std::size_t>(box.flow_axis)),
      gradient_(static_cast<std::size_t>(box.gradient_axis)),
      centre_((box.min + box.max) / 2.0),
      sides_(periodic_sides(box)),
      growth_(scale(sides_, vector_cast<double>(box.strain_rate))),
      slide_(box.shear_rate * component(sides_, gradient_) + component(box.strain_rate, flow_) * box.shear_offset) {
  for (const std::size_t axis : axes) {
    const double side = component(sides_, axis);
    if (side == 0) continue;
    shortest_side_ = std::min(shortest_side_, side);
    component(limits_, axis) = side / 2 + (std::abs(component(centre_, axis)) + side) * 0x1p-50;
  }
  set_time(0);
}

PeriodicBox PeriodicSpace::box_after(double seconds) const {
  PeriodicBox later = box_;
  later.min -= growth_ * (seconds / 2);
  later.max += growth_ * (seconds / 2);
  if (slide_ == 0) return later;
  const double side = component(later.max - later.min, flow_);
  later.shear_offset += slide_ * seconds;
  later.shear_offset -= side * std::floor(later.shear_offset / side);
  return later;
}

void PeriodicSpace::set_time(double seconds) {
  sides_ = periodic_sides(box_) + growth_ * seconds;
  offset_ = box_.shear_offset + slide_ * seconds;
  for (const std::size_t axis : axes) {
    const double side = component(sides_, axis);
    component(per_side_, axis) = side > 0 ? 1 / side : 0;
    component(half_sides_, axis) = static_cast<float>(side > 0 ? side / 2 : endless);
  }
}

Position PeriodicSpace::travel_of_images(double seconds) const {
  Position speeds = abs(growth_);
  component(speeds, flow_) += std::abs(slide_) + (offset_ != 0 ? component(speeds, flow_) : 0);
  return speeds * seconds;
}

Position PeriodicSpace::flow_at(const Position& point) const {
  Position counts = scale(point - centre_, per_side_);
  const double rows = component(counts, gradient_);
  component(counts, flow_) -= rows * offset_ * component(per_side_, flow_);
  Position velocity = scale(counts, growth_);
  component(velocity, flow_) += rows * slide_;
  return velocity;
}

Image PeriodicSpace::image_at(const Position& counts) const {
  if (counts == Position{}) return {};
  Position shift = scale(counts, sides_);
  Position velocity = scale(counts, growth_);
  component(shift, flow_) += component(counts, gradient_) * offset_;
  component(velocity, flow_) += component(counts, gradient_) * slide_;
  return {shift, vector_cast<float>(velocity), true};
}

Image PeriodicSpace::find_nearest(const Position& offset) const {
  const auto count = [](double length, double per_side) { return -std::floor(length * per_side + 0.5); };
  const Position turns = abs(scale(offset, per_side_));
  if (turns.x < 0.5 && turns.y < 0.5 && turns.z < 0.5) return {};
  Position counts{count(offset.x, per_side_.x), count(offset.y, per_side_.y), count(offset.z, per_side_.z)};
  if (offset_ != 0) {
    component(counts, flow_) =
        count(component(offset, flow_) + component(counts, gradient_) * offset_, component(per_side_, flow_));
  }
  return image_at(counts);
}

Position PeriodicSpace::clipped(const Position& half) const {
  const Position most = vector_cast<double>(half_sides_);
  return {std::min(half.x, most.x), std::min(half.y, most.y), std::min(half.z, most.z)};
}

Position PeriodicSpace::one_period_of(const Position& half) const {
  Position least = clipped(half);
  // Sheared copies do not line up, so a box that is narrow along the flow meets a new part of each.
  if (offset_ != 0 && component(least, flow_) == component(half, flow_))
    component(least, gradient_) = component(half, gradient_);
  return least;
}

Position PeriodicSpace::within_three_sides(const Position& half) const { return clipped(half / 3.0) * 3.0; }

template <class Range>
void PeriodicSpace::for_each_count(const Position& offset, const Range& range, VisitImage visit) const {
  const std::size_t across = 3 - flow_ - gradient_;
  const CountRange rows = range(gradient_, component(offset, gradient_));
  const CountRange layers = range(across, component(offset, across));
  Position counts;
  for (int row = 0; row < rows.size(); ++row) {
    component(counts, gradient_) = rows.first + row;
    const CountRange columns = range(flow_, component(offset, flow_) + (rows.first + row) * offset_);
    for (int column = 0; column < columns.size(); ++column) {
      component(counts, flow_) = columns.first + column;
      for (int layer = 0; layer < layers.size(); ++layer) {
        component(counts, across) = layers.first + layer;
        visit(image_at(counts));
      }
    }
  }
}

void PeriodicSpace::for_each_image(const CentredBox& probe, const CentredBox& contents, VisitImage visit) const {
  if (contents.half.x < 0 || probe.half.x < 0) return;
  const Position reach = (within_three_sides(probe.half) + within_three_sides(contents.half)) * 1.000001;
  const auto range = [&](std::size_t axis, double offset) {
    const double most = component(reach, axis);
    const double per_side = component(per_side_, axis);
    if (per_side == 0) return std::abs(offset) <= most ? CountRange{} : no_counts;
    return CountRange{std::ceil((-most - offset) * per_side), std::floor((most - offset) * per_side)};
  };
  for_each_count(contents.centre - probe.centre, range, visit);
}

void PeriodicSpace::for_each_image_along(const CentredBox& probe, const Position& direction, const double& limit,
                                         const CentredBox& contents, VisitImage visit) const {
  visit({});
  if (contents.half.x < 0) return;
  // Along the other axes, the cast is beside the contents for one stretch.
  double enter = 0;
  double leave = endless;
  for (const std::size_t axis : axes) {
    const double speed = component(direction, axis);
    if (component(sides_, axis) != 0 || speed == 0) continue;
    const double middle = component(contents.centre - probe.centre, axis) / speed;
    const double stay = component(contents.half + probe.half, axis) * 1.000001 / std::abs(speed);
    enter = std::max(enter, middle - stay);
    leave = std::min(leave, middle + stay);
  }

  // The cast goes in legs of one side. An image is visited in the first leg that meets it.
  const double pace =
      length(Position{box_.axes.x ? direction.x : 0, box_.axes.y ? direction.y : 0, box_.axes.z ? direction.z : 0});
  const Position reach_of_contents = within_three_sides(contents.half);
  CentredBox last;
  for (int leg = 0; leg < longest_cast && enter <= std::min(limit, leave); ++leg) {
    const double end = std::min({limit, leave, pace > 0 ? enter + shortest_side_ / pace : endless});
    const Position half_way = direction == Position{} ? direction : direction * ((end - enter) / 2);
    const CentredBox swept{probe.centre + direction * enter + half_way, within_three_sides(probe.half + abs(half_way))};
    for_each_image(swept, contents, [&](const Image& image) {
      const Position gap = abs(image.place(contents.centre) - last.centre) - (last.half + reach_of_contents) * 1.000001;
      const bool is_new = last.half.x < 0 || std::max({gap.x, gap.y, gap.z}) > 0;
      if (image.is_shifted && is_new && limit >= 0) visit(image);
    });
    if (end >= std::min(limit, leave)) return;
    last = swept;
    enter = end;
  }
}

void PeriodicSpace::for_each_image_beside(const CentredBox& a, const CentredBox& b, const Position& reach,
                                          VisitImage visit) const {
  const auto range = [&](std::size_t axis, double offset) {
    const double side = component(sides_, axis);
    if (side == 0) return CountRange{};
    const double count = -std::floor(offset / side + 0.5);
    const double gap = offset + count * side;
    const double half_a = component(a.half, axis);
    const double half_b = component(b.half, axis);
    const double touching = half_a + half_b + component(reach, axis);
    if (std::abs(gap) > touching) return no_counts;
    const bool overhangs = std::abs(gap) + component(reach, axis) > std::abs(half_a - half_b);
    if (!overhangs || side - std::abs(gap) > touching) return CountRange{count, count};
    return gap > 0 ? CountRange{count - 1, count} : CountRange{count, count + 1};
  };
  for_each_count(b.centre - a.centre, range, visit);
}

}  // namespace scree
