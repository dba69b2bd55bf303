// The lattice of copies of a periodic box. No body is ever copied: a pair, or a search, is moved by an `Image`.
#pragma once

#include <cstddef>
#include <limits>

#include "base/math/algebra.hpp"
#include "base/math/digest.hpp"
#include "parallel/function_ref.hpp"
#include "scree/periodic.hpp"

namespace scree {

/// Takes a body to one of its copies. The default leaves every bit as it is.
struct Image {
  Position shift;
  Vec3 velocity;  ///< of the copy, relative to the body
  bool is_shifted = false;

  [[nodiscard]] Position place(const Position& point) const { return is_shifted ? point + shift : point; }
  [[nodiscard]] Vec3 carry(const Vec3& own_velocity) const {
    return is_shifted ? own_velocity + velocity : own_velocity;
  }
  [[nodiscard]] Image opposite() const { return is_shifted ? Image{-shift, -velocity, true} : *this; }
};

/// A box along the axes. It is empty if a half extent is negative.
struct CentredBox {
  Position centre;
  Position half{-1, -1, -1};

  static CentredBox between(const Position& low, const Position& high) {
    return high.x >= low.x ? CentredBox{(low + high) / 2.0, (high - low) / 2.0} : CentredBox{};
  }
  /// The least box that holds both.
  [[nodiscard]] CentredBox joined(const CentredBox& other) const;
};

class PeriodicSpace {
 public:
  using VisitImage = FunctionRef<void(const Image&)>;

  /// A cast is followed for this many lengths of the box's shortest periodic side.
  static constexpr int longest_cast = 1024;

  /// Space that does not repeat.
  PeriodicSpace() = default;
  /// The box must have been checked.
  explicit PeriodicSpace(const PeriodicBox& box);

  [[nodiscard]] bool is_on() const { return is_on_; }
  /// Whether the box shears, strains or holds a pressure.
  [[nodiscard]] bool is_driven() const { return is_driven_; }
  [[nodiscard]] bool is_straining() const { return growth_ != Position{}; }
  [[nodiscard]] const PeriodicBox& box() const { return box_; }
  [[nodiscard]] PeriodicBox box_after(double seconds) const;
  /// Moves the copies to where they are this long after `box()`. A step does so, and ends with a time of 0.
  void set_time(double seconds);

  /// m: infinite along an axis that is not periodic.
  [[nodiscard]] const Vec3& half_sides() const { return half_sides_; }
  [[nodiscard]] double shortest_side() const { return shortest_side_; }
  /// Whether a body of this bounding radius may touch two images of another, and so is `Traits::Wide`.
  [[nodiscard]] bool is_wide(float radius) const { return is_on_ && radius > shortest_side_ / 5; }
  /// m: along each axis, the furthest that a neighbouring copy moves in this time.
  [[nodiscard]] Position travel_of_images(double seconds) const;
  [[nodiscard]] Position flow_at(const Position& point) const;

  /// The image that makes an offset shortest.
  [[nodiscard]] Image nearest(const Position& offset) const { return is_on_ ? find_nearest(offset) : Image{}; }
  [[nodiscard]] Position shortest(const Position& offset) const { return nearest(offset).place(offset); }
  /// Whether a point is within the box along the periodic axes, give or take rounding.
  [[nodiscard]] bool holds(const Position& point) const {
    const Position out = abs(point - centre_);
    return !(out.x > limits_.x || out.y > limits_.y || out.z > limits_.z);
  }
  /// The image that brings a point into the box.
  [[nodiscard]] Image home_of(const Position& point) const { return holds(point) ? Image{} : nearest(point - centre_); }

  /// Half extents cut down to half of each periodic side.
  [[nodiscard]] Position clipped(const Position& half) const;
  /// The half extents of a part of a box that holds an image of each of its points.
  [[nodiscard]] Position one_period_of(const Position& half) const;
  /// Visits the images that make `contents` overlap `probe`. Each counts as no more than three sides long.
  void for_each_image(const CentredBox& probe, const CentredBox& contents, VisitImage visit) const;
  /// The same for a probe that is cast as far as `limit` times `direction`, roughly nearest first. The visitor may
  /// lower the limit. The first visit is always to the default image, for whatever has no bounds.
  void for_each_image_along(const CentredBox& probe, const Position& direction, const double& limit,
                            const CentredBox& contents, VisitImage visit) const;
  /// Visits the images of `b` that come within `reach` of `a`: along each axis the nearest, and also the next where
  /// the shorter of the two overhangs the longer.
  void for_each_image_beside(const CentredBox& a, const CentredBox& b, const Position& reach, VisitImage visit) const;

 private:
  static constexpr double endless = std::numeric_limits<double>::infinity();

  [[nodiscard]] Image find_nearest(const Position& offset) const;
  /// `counts` are whole numbers of sides.
  [[nodiscard]] Image image_at(const Position& counts) const;
  [[nodiscard]] Position within_three_sides(const Position& half) const;
  /// Visits the images whose counts are in range(axis, the offset along it). The gradient axis goes first, since its
  /// count shifts the offset along the flow.
  template <class Range>
  void for_each_count(const Position& offset, const Range& range, VisitImage visit) const;

  PeriodicBox box_;
  bool is_on_ = false;
  bool is_driven_ = false;
  std::size_t flow_ = 0;
  std::size_t gradient_ = 1;
  Position centre_;
  Position sides_;  ///< these three are 0 along an axis that is not periodic
  Position per_side_;
  Position growth_;  ///< m/s
  double offset_ = 0;
  double slide_ = 0;  ///< m/s: the rate of `offset_`
  double shortest_side_ = endless;
  Position limits_{endless, endless, endless};
  Vec3 half_sides_ = vector_cast<float>(limits_);
};

/// Adds nothing unless space is periodic.
inline void add_to_digest(Digest& digest, const PeriodicSpace& space) {
  if (!space.is_on()) return;
  digest.add(space.box().min);
  digest.add(space.box().max);
  digest.add(space.box().shear_offset);
  digest.add(double{space.box().shear_rate});
  digest.add(space.box().strain_rate);
  digest.add(space.box().pressure);
}

}  // namespace scree
