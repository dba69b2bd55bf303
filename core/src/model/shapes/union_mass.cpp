// The parts are taken from the largest down, and each adds what the earlier ones do not cover. That is summed along
// lines which fill the part's own box, so a thin plate or a rod is measured as well as a ball. Where large
// parts lie many deep, their errors would outweigh the whole, and one set of lines goes through them all instead.
#include "model/shapes/union_mass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include "model/shapes/extent.hpp"
#include "model/shapes/lines.hpp"
#include "model/shapes/mesh_features.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "simd/native.hpp"

namespace scree {
namespace {

/// Parts that overlap by less than this share of their width or their volume only touch.
constexpr double touching_share = 1e-4;

/// A part's own box, within the compound.
struct PlacedPart {
  const Part* part;
  PartBounds tight;
  Basis<double> axes;
  Position origin;
  Position half;

  PlacedPart(const Part& placed, const Position& from)
      : part(&placed),
        tight(placed),
        axes(exact_basis(placed.orientation)),
        origin(vector_cast<double>(placed.position) + rotate(axes, vector_cast<double>(tight.centre)) - from),
        half(vector_cast<double>(tight.half_extents) + Position{1, 1, 1} * double{placed.radius}) {}

  [[nodiscard]] Bounds bounds() const {
    const Position reach = rotate_extents(axes, half);
    return {-round_up(reach - origin), round_up(origin + reach)};
  }
  [[nodiscard]] Line local(const Line& line) const {
    return {unrotate(axes, line.origin - origin) + vector_cast<double>(tight.centre), unrotate(axes, line.direction)};
  }
  [[nodiscard]] double reach_along(const Position& axis) const { return dot(abs(unrotate(axes, axis)), half); }
};

/// Tries the parts' bounding spheres, and the separating axes of their boxes.
bool may_share_volume(const PlacedPart& a, const PlacedPart& b) {
  const Position between = b.origin - a.origin;
  const double radius_a = a.tight.radius;
  const double radius_b = b.tight.radius;
  if (length(between) > radius_a + radius_b - touching_share * std::min(radius_a, radius_b)) return false;
  const bool are_balls = a.part->kind == PartKind::Sphere && b.part->kind == PartKind::Sphere;
  if (are_balls || (a.part->kind != PartKind::Mesh && length(between) < a.part->inner_radius)) return true;
  const auto separates = [&](const Position& axis) {
    const double reach_a = a.reach_along(axis);
    const double reach_b = b.reach_along(axis);
    return length_squared(axis) > 1e-12 &&
           std::abs(dot(between, axis)) > reach_a + reach_b - touching_share * std::min(reach_a, reach_b);
  };
  for (const Position& u : {a.axes.x, a.axes.y, a.axes.z}) {
    if (separates(u)) return false;
  }
  for (const Position& v : {b.axes.x, b.axes.y, b.axes.z}) {
    if (separates(v) || separates(cross(a.axes.x, v)) || separates(cross(a.axes.y, v)) || separates(cross(a.axes.z, v)))
      return false;
  }
  return true;
}

bool is_repeat(const Part& a, const Part& b) {
  const auto fields = [](const Part& p) {
    return std::tie(p.position, p.orientation, p.half_extents, p.radius, p.kind, p.curve);
  };
  if (fields(a) != fields(b)) return false;
  return a.kind == PartKind::Mesh   ? a.mesh == b.mesh
         : a.curve == Curve::Custom ? a.custom == b.custom
                                    : a.hull == b.hull;
}

class UnionSum {
 public:
  UnionSum(std::span<const Part> parts, const Position& origin) : tree_(std::pmr::new_delete_resource()) {
    placed_.reserve(parts.size());
    for (const Part& part : parts) placed_.emplace_back(part, origin);
  }

  [[nodiscard]] std::optional<VolumeIntegrals> result() {
    if (!any_overlap_) return std::nullopt;
    const double allowed = 0.003 * sum_.volume;
    return squared_error_ + neglected_ * neglected_ > allowed * allowed ? sum_together() : sum_;
  }

  /// The errors of many parts cancel, so the more there are of its size, the fewer lines each needs.
  void add(std::uint32_t index, const ShapeProperties& solid, double share_of_volume) {
    const PlacedPart& own = placed_[index];
    VolumeIntegrals exact;
    exact.add_solid(solid, own.origin + rotate(own.axes, vector_cast<double>(solid.centroid - own.tight.centre)),
                    own.axes);
    near_.clear();
    tree_.for_each_overlap(own.bounds(), [&](std::uint32_t other) {
      if (may_share_volume(own, placed_[other])) near_.push_back(other);
    });
    const auto repeats = [&](std::uint32_t other) { return is_repeat(*own.part, *placed_[other].part); };
    if (!is_open(*own.part) && std::ranges::any_of(near_, repeats)) {
      any_overlap_ = true;
      return;
    }
    distinct_.push_back(index);
    sum_.add(exact, 1);
    const bool is_mesh = own.part->kind == PartKind::Mesh;
    // A mesh may fill little of its box.
    const double lines = std::max(1000 * std::sqrt(share_of_volume), is_mesh ? 16000 * share_of_volume : 0);
    const std::size_t count = 34 + static_cast<std::size_t>(lines);
    const double covered = near_.empty() ? 0 : remove_covered(own, exact, count, index);
    const double resolution = exact.volume / static_cast<double>(count);
    if (covered > 0 && covered < 1) squared_error_ += resolution * resolution / 4;
    // Without this, very many parts in one place would all be tested against each other.
    if (covered > 1 - 1e-9 && near_.size() > 64) {
      neglected_ += resolution / 4;
      return;
    }
    tree_.insert(index, own.bounds());
    if (tree_.loose().size() >= 32) tree_.tidy();
  }

 private:
  static bool is_open(const Part& part) { return part.kind == PartKind::Mesh && !part.mesh->features->is_closed; }

  /// The lines fill a box around all the parts, in the axes of the first. The sum so far tells how many are needed.
  SCREE_KERNEL VolumeIntegrals sum_together() {
    const Basis<double>& basis = placed_[distinct_[0]].axes;
    Extent extent;
    tree_.clear();
    for (const std::uint32_t index : distinct_) {
      const PlacedPart& own = placed_[index];
      if (is_open(*own.part)) return sum_;
      const Position reach{own.reach_along(basis.x), own.reach_along(basis.y), own.reach_along(basis.z)};
      const Extent box{unrotate(basis, own.origin) - reach, unrotate(basis, own.origin) + reach};
      tree_.insert(index, box.rounded_outwards());
      extent.include(box.low);
      extent.include(box.high);
    }
    tree_.tidy();
    const Position half = (extent.high - extent.low) / 2.0;
    const double count = 1000 * std::max(8 * half.x * half.y * half.z / sum_.volume, 1.0);
    if (!(count > 0 && count < 2e5)) return sum_;
    const LineLattice lattice{half, longest_axis(half), static_cast<std::size_t>(count)};
    VolumeIntegrals sum;
    for (std::size_t i = 0; i < lattice.count; ++i) {
      const Line local{lattice[i].origin + extent.centre(), lattice[i].direction};
      const Line line{rotate(basis, local.origin), rotate(basis, local.direction)};
      const double reach = component(half, lattice.axis);
      left_.assign(1, {-reach, reach});
      tree_.for_each_overlap(Extent{local.at(-reach), local.at(reach)}.rounded_outwards(), [&](std::uint32_t other) {
        if (!left_.empty()) cut_by(placed_[other], line);
      });
      sum.add_rod(line.at(-reach), line.at(reach), lattice.area());
      for (const Chord& gap : left_) sum.add_rod(line.at(gap.enter), line.at(gap.leave), -lattice.area());
    }
    return sum;
  }

  static std::size_t longest_axis(const Position& half) {
    return half.y >= std::max(half.x, half.z) ? 1 : half.x >= half.z ? 0 : 2;
  }

  /// Returns the share of the part that is covered.
  SCREE_KERNEL double remove_covered(const PlacedPart& own, const VolumeIntegrals& exact, std::size_t count,
                                     std::size_t variant) {
    const LineLattice lattice{own.half, longest_axis(own.half), count, variant};
    const double area = lattice.area();
    VolumeIntegrals whole;
    VolumeIntegrals exposed;
    for (std::size_t i = 0; i < count; ++i) {
      const Line local = lattice[i];
      const Line line{own.origin + rotate(own.axes, local.origin), rotate(own.axes, local.direction)};
      find_solid(*own.part, {local.origin + vector_cast<double>(own.tight.centre), local.direction}, left_);
      for (const Chord& chord : left_) whole.add_rod(line.at(chord.enter), line.at(chord.leave), area);
      cut_covered(line);
      for (const Chord& chord : left_) exposed.add_rod(line.at(chord.enter), line.at(chord.leave), area);
    }
    const double covered = 1 - exposed.volume / whole.volume;
    if (!(covered > touching_share)) return 0;
    any_overlap_ = true;
    sum_.add(exposed, 1);
    sum_.add(whole, -1);
    if (is_open(*own.part)) return covered;
    // The lines' error on the whole part is known, and the covered share of it is taken out.
    sum_.add(whole, covered);
    sum_.add(exact, -covered);
    return covered;
  }

  void find_solid(const Part& part, const Line& local, std::vector<Chord>& chords) {
    chords.clear();
    add_chords(part, local, crossings_, chords);
    std::erase_if(chords, [](const Chord& chord) { return chord.depth < 0; });
  }

  void cut_covered(const Line& line) {
    for (std::size_t i = 0; i < near_.size() && !left_.empty(); ++i) {
      cut_by(placed_[near_[i]], line);
      // What has covered the last of one line is likely to cover the next.
      if (left_.empty()) std::swap(near_[i], near_[i / 4]);
    }
  }

  void cut_by(const PlacedPart& other, const Line& line) {
    find_solid(*other.part, other.local(line), covers_);
    for (const Chord& cover : covers_) cut(cover);
  }

  void cut(const Chord& cover) {
    for (std::size_t i = left_.size(); i > 0; --i) {
      const Chord chord = left_[i - 1];
      if (cover.leave <= chord.enter || cover.enter >= chord.leave) continue;
      left_[i - 1] = left_.back();
      left_.pop_back();
      if (chord.enter < cover.enter) left_.push_back({chord.enter, cover.enter});
      if (cover.leave < chord.leave) left_.push_back({cover.leave, chord.leave});
    }
  }

  std::vector<PlacedPart> placed_;
  BoundsTree tree_;  ///< of the parts that have added something
  VolumeIntegrals sum_;
  bool any_overlap_ = false;
  double squared_error_ = 0;             ///< an estimate, for the volume
  double neglected_ = 0;                 ///< what later parts may have counted again
  std::vector<std::uint32_t> distinct_;  ///< the parts so far that repeat no other
  std::vector<std::uint32_t> near_;
  std::vector<Crossing> crossings_;
  std::vector<Chord> left_;
  std::vector<Chord> covers_;
};

}  // namespace

std::optional<VolumeIntegrals> integrate_union(std::span<const Part> parts, std::span<const ShapeProperties> solids,
                                               const Position& origin) {
  std::vector<std::uint32_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  // Meshes go first, since they are the dearest to sample.
  std::ranges::sort(order, {},
                    [&](std::uint32_t i) { return std::tuple(parts[i].kind != PartKind::Mesh, -solids[i].volume, i); });
  double total = 0;
  for (const ShapeProperties& solid : solids) total += solid.volume;
  UnionSum sum(parts, origin);
  for (const std::uint32_t index : order) sum.add(index, solids[index], solids[index].volume / total);
  return sum.result();
}

}  // namespace scree
