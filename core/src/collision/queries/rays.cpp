#include "collision/queries/rays.hpp"

#include <algorithm>
#include <utility>

#include "collision/queries/ray_entry.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace rays;
using query::Closest;
using query::Scope;

/// A float quaternion's rotation in doubles. Its length is within rounding of 1, so a step of Newton's method stands in
/// for the division that keeps it from stretching.
class Turn {
 public:
  explicit Turn(const Quat& q)
      : axis_{q.x, q.y, q.z}, scalar_(q.w), gain_(4 - 2 * (length_squared(axis_) + scalar_ * scalar_)) {}

  [[nodiscard]] Vector operator()(const Vector& v) const {
    const Vector swing = cross(axis_, v) * gain_;
    return v + swing * scalar_ + cross(axis_, swing);
  }
  [[nodiscard]] Line operator()(const Line& line) const { return {(*this)(line.origin), (*this)(line.direction)}; }

 private:
  Vector axis_;
  double scalar_;
  double gain_;
};

/// One ray's search for its closest hit.
class Tracer {
 public:
  Tracer(const Scope& scope, const Ray& ray)
      : scope_(scope), line_{ray.origin, normalized(widen(ray.direction))}, closest_(ray.max_distance) {}

  [[nodiscard]] Beam beam() const {
    const double padding = 2 * scope_.tolerance;
    return {line_.origin, {padding, padding, padding}, line_.direction};
  }
  [[nodiscard]] const double& limit() const { return closest_.limit; }
  [[nodiscard]] bool found() const { return closest_.found(); }

  /// With `Any`, the first hit ends every walk.
  template <bool Any = false>
  void trace(const Pose& pose) {
    const Line offset{line_.origin - pose.origin, line_.direction};
    const double reach = pose.bounding_radius * 1.00001 + scope_.tolerance;
    if (length_squared(cross(offset.origin, offset.direction)) > reach * reach) return;

    const auto offer = [&](const Entry& entry, std::uint32_t piece) {
      if (!closest_.offer(entry.distance, pose.slot, piece)) return;
      entry_ = entry;
      if (Any) closest_.limit = -1;
    };
    const ShapeRecord& shape = scope_.shape_of(pose);
    const Line local = Turn(inverse(pose.orientation))(offset);
    if (shape.part_tree == nullptr && shape.parts[0].kind != PartKind::Mesh)
      return offer(enter(local, shape.parts[0]), 0);
    trace_pieces(local, shape, offer);
  }

  [[nodiscard]] Hit hit() const {
    const Pose& pose = scope_.pose_of(closest_.slot);
    const bool is_inside = entry_.distance == 0 && scope_.shape_of(pose).parts[0].kind != PartKind::Mesh;
    return closest_.hit(scope_, line_.at(entry_.distance),
                        is_inside ? -line_.direction : normalized(Turn(pose.orientation)(entry_.normal)));
  }

 private:
  /// In the frame of the part's shape.
  [[nodiscard]] Entry enter(const Line& line, const Part& part) const {
    const bool is_turned = part.orientation != Quat{};
    Line local{line.origin - widen(part.position), line.direction};
    if (is_turned) local = Turn(inverse(part.orientation))(local);
    Entry entry = enter_part(local, part, scope_.tolerance_for(part.bounding_radius));
    if (is_turned) entry.normal = Turn(part.orientation)(entry.normal);
    return entry;
  }

  template <class Offer>
  SCREE_NOINLINE void trace_pieces(const Line& line, const ShapeRecord& shape, const Offer& offer) const {
    const Beam probe(line.origin, scope_.padded({}, shape), line.direction);
    if (shape.part_tree != nullptr) {
      walk_in_order(*shape.part_tree, probe, limit(),
                    [&](std::uint32_t part) { offer(enter(line, shape.parts[part]), part); });
    } else {
      const MeshGeometry& mesh = *shape.parts[0].mesh;
      const geometry::Frame view{line.origin, geometry::axes_about(line.direction)};
      walk_in_order(mesh.tree, probe, limit(),
                    [&](std::uint32_t triangle) { offer(enter_triangle(view, mesh.corners(triangle)), triangle); });
    }
  }

  const Scope& scope_;
  Line line_;
  Closest closest_;
  Entry entry_;  ///< in the frame of the closest body
};

SCREE_KERNEL std::optional<Hit> closest_hit(const Scope& scope, const Ray& ray) {
  Tracer tracer(scope, ray);
  for_each_body(scope, tracer.beam(), tracer.limit(), [&](const Pose& pose) { tracer.trace(pose); });
  if (!tracer.found()) return std::nullopt;
  return tracer.hit();
}

SCREE_KERNEL bool any_hit(const Scope& scope, const Ray& ray) {
  Tracer tracer(scope, ray);
  for_each_body(scope, tracer.beam(), tracer.limit(), [&](const Pose& pose) { tracer.trace<true>(pose); });
  return tracer.found();
}

std::vector<Hit> all_hits(const Scope& scope, const Ray& ray) {
  const Tracer fresh(scope, ray);
  std::vector<Hit> hits;
  for_each_body(scope, fresh.beam(), fresh.limit(), [&](const Pose& pose) {
    Tracer tracer = fresh;
    tracer.trace(pose);
    if (tracer.found()) hits.push_back(tracer.hit());
  });
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(hit.distance, hit.body.index); });
  return hits;
}

}  // namespace

RayKernels ray_kernels() { return {closest_hit, any_hit, all_hits}; }

}  // namespace scree::SCREE_ISA
