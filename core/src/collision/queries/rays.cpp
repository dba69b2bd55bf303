#include "collision/queries/rays.hpp"

#include <algorithm>
#include <utility>

#include "collision/broadphase/wavefront_walk.hpp"
#include "collision/geometry/mesh_tree.hpp"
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

  [[nodiscard]] BoxCast beam() const {
    const double padding = 2 * scope_.tolerance;
    return {line_.origin, {padding, padding, padding}, line_.direction};
  }
  [[nodiscard]] const double& limit() const { return closest_.limit; }
  [[nodiscard]] bool found() const { return closest_.found(); }

  /// Whether the line passes through the body's bounding sphere.
  [[nodiscard]] bool passes_near(const Pose& pose) const {
    const double reach = pose.bounding_radius * 1.00001 + scope_.tolerance;
    return length_squared(cross(line_.origin - pose.origin, line_.direction)) <= reach * reach;
  }

  /// With `stops`, the first hit ends every walk.
  void trace(const Pose& pose, bool stops = false) {
    const Line offset{line_.origin - pose.origin, line_.direction};
    const auto offer = [&](const Entry& entry, std::uint32_t piece) {
      if (!scope_.admits_piece(pose, piece) || !closest_.offer(entry.distance, pose.slot, piece)) return;
      entry_ = entry;
      if (stops) closest_.limit = -1;
    };
    const ShapeRecord& shape = scope_.shape_of(pose);
    const Line local = Turn(inverse(pose.orientation))(offset);
    if (shape.part_tree == nullptr && shape.parts[0].kind != PartKind::Mesh)
      return offer(enter(local, shape.parts[0]), 0);
    trace_pieces(local, shape, offer);
  }

  [[nodiscard]] Hit hit() const {
    const Pose& pose = scope_.pose_of(closest_.slot);
    const ShapeRecord& shape = scope_.shape_of(pose);
    const bool is_inside =
        entry_.distance == 0 && !shape.is_mesh() && shape.parts[part_of_piece(closest_.piece)].kind != PartKind::Mesh;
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
      walk_in_order(*shape.part_tree, probe, limit(), [&](std::uint32_t index) {
        const Part& part = shape.parts[index];
        if (part.kind != PartKind::Mesh) return offer(enter(line, part), index);
        const geometry::Frame frame = geometry::frame_of(part);
        const Line local{frame.local(line.origin), unrotate(frame.axes, line.direction)};
        const geometry::Frame view{local.origin, geometry::axes_about(local.direction)};
        walk_in_order(
            part.mesh->tree, Beam(local.origin, scope_.padded({}, shape), local.direction), limit(),
            [&](std::uint32_t triangle) {
              const Entry entry = enter_triangle(view, part.mesh->corners(triangle));
              offer({entry.distance, rotate(frame.axes, entry.normal)}, piece_in_compound(index, *part.mesh, triangle));
            });
      });
    } else {
      const MeshGeometry& mesh = *shape.parts[0].mesh;
      const geometry::Frame view{line.origin, geometry::axes_about(line.direction)};
      walk_in_order(MeshTree{mesh}, probe, limit(),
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
  for_each_body(scope, tracer.beam(), tracer.limit(), [&](const Pose& pose) {
    if (tracer.passes_near(pose)) tracer.trace(pose);
  });
  if (!tracer.found()) return std::nullopt;
  return tracer.hit();
}

SCREE_KERNEL bool any_hit(const Scope& scope, const Ray& ray) {
  Tracer tracer(scope, ray);
  for_each_body(scope, tracer.beam(), tracer.limit(), [&](const Pose& pose) {
    if (tracer.passes_near(pose)) tracer.trace(pose, true);
  });
  return tracer.found();
}

std::vector<Hit> all_hits(const Scope& scope, const Ray& ray) {
  const Tracer fresh(scope, ray);
  std::vector<Hit> hits;
  for_each_body(scope, fresh.beam(), fresh.limit(), [&](const Pose& pose) {
    Tracer tracer = fresh;
    if (tracer.passes_near(pose)) tracer.trace(pose);
    if (tracer.found()) hits.push_back(tracer.hit());
  });
  if (scope.bodies.space.is_on()) {
    // Each body counts once, for the first of its images that the ray meets.
    std::ranges::stable_sort(hits, {}, [](const Hit& hit) { return std::pair(hit.body.index, hit.distance); });
    const auto same_body = [](const Hit& a, const Hit& b) { return a.body == b.body; };
    hits.erase(std::unique(hits.begin(), hits.end(), same_body), hits.end());
  }
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(hit.distance, hit.body.index); });
  return hits;
}

/// The searches of a block of rays, which go through the trees of bodies together.
class BlockTracer {
 public:
  BlockTracer(const Scope& scope, std::span<const Ray> rays, bool stops)
      : scope_(scope), count_(rays.size()), stops_(stops) {
    for (std::size_t ray = 0; ray < count_; ++ray) tracers_[ray].emplace(scope, rays[ray]);
    for (std::size_t ray = 0; ray < count_; ++ray) {
      const BoxCast cast = tracer(ray).beam();
      walk_.add(cast.probe(cast.centre), tracer(ray).limit());
    }
    scope.for_each_tree([&](const BoundsTree& tree) { trace_tree(tree); });
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): each ray has one
  [[nodiscard]] Tracer& tracer(std::size_t ray) { return *tracers_[ray]; }

 private:
  using Meeting = WavefrontWalk::Meeting;
  static_assert(rays_a_block <= WavefrontWalk::most_beams);

  void trace_tree(const BoundsTree& tree) {
    for (const BoundsTree::Item& item : tree.loose()) {
      std::array<Meeting, rays_a_block> meetings;
      std::size_t count = 0;
      for (std::uint32_t ray = 0; ray < count_; ++ray) {
        if (tracer(ray).limit() >= 0) meetings[count++] = {ray, item.id};
      }
      trace_bodies({meetings.data(), count});
    }
    walk_.walk(tree, [&](std::span<const Meeting> meetings) { trace_bodies(meetings); });
  }

  /// Takes the bodies kind by kind, which makes the branches of their tests predictable.
  SCREE_CALLED_KERNEL void trace_bodies(std::span<const Meeting> meetings) {
    constexpr std::size_t kinds = static_cast<std::size_t>(PartKind::Sphere) + 1;
    std::array<std::array<Meeting, rays_a_block>, kinds> near;  // with body indices as ids
    std::array<std::uint32_t, kinds> counts{};
    const Bodies& bodies = scope_.bodies;
    // The bodies are seldom in cache. Short loops in which nothing waits for another body let many loads overlap.
    std::array<Meeting, rays_a_block> seen;
    std::size_t count = 0;
    for (const auto [ray, slot] : meetings) {
      const BodyIndex index = bodies.slots[slot].index;
      prefetch(&bodies.poses[index]);
      prefetch(&bodies.traits[index]);
      if (scope_.admits(slot, index)) seen[count++] = {ray, index};
    }
    std::array<bool, rays_a_block> is_near;
    for (std::size_t i = 0; i < count; ++i) is_near[i] = tracer(seen[i].beam).passes_near(bodies.poses[seen[i].id]);
    for (std::size_t i = 0; i < count; ++i) {
      const auto kind = static_cast<std::size_t>(bodies.traits[seen[i].id].kind);
      near[kind][counts[kind]] = seen[i];
      counts[kind] += is_near[i] ? 1 : 0;
    }
    std::array<std::uint32_t, rays_a_block + 1> shortened;
    count = 0;
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      for (const auto [ray, index] : std::span(near[kind]).first(counts[kind])) {
        const double limit = tracer(ray).limit();
        tracer(ray).trace(bodies.poses[index], stops_);
        shortened[count] = ray;
        count += tracer(ray).limit() < limit ? 1 : 0;
      }
    }
    for (const std::uint32_t ray : std::span(shortened).first(count)) walk_.shorten(ray, tracer(ray).limit());
  }

  const Scope& scope_;
  std::size_t count_;
  bool stops_;
  std::array<std::optional<Tracer>, rays_a_block> tracers_;
  WavefrontWalk walk_;
};

SCREE_KERNEL void closest_hits(const Scope& scope, std::span<const Ray> rays, std::span<std::optional<Hit>> hits) {
  prefetch(hits.data(), hits.size_bytes());
  BlockTracer block(scope, rays, false);
  for (std::size_t ray = 0; ray < rays.size(); ++ray) {
    hits[ray].reset();
    if (block.tracer(ray).found()) hits[ray].emplace(block.tracer(ray).hit());
  }
}

SCREE_KERNEL void any_hits(const Scope& scope, std::span<const Ray> rays, std::span<std::uint8_t> blocked) {
  BlockTracer block(scope, rays, true);
  for (std::size_t ray = 0; ray < rays.size(); ++ray) blocked[ray] = block.tracer(ray).found() ? 1 : 0;
}

bool suits_blocks(const Scope& scope, std::size_t rays) {
  bool is_suited = rays >= 2 * lane_count && !scope.bodies.space.is_on();
  scope.for_each_tree([&](const BoundsTree& tree) { is_suited = is_suited && WavefrontWalk::can_walk(tree); });
  return is_suited;
}

}  // namespace

RayKernels ray_kernels() { return {closest_hit, any_hit, all_hits, suits_blocks, closest_hits, any_hits}; }

}  // namespace scree::SCREE_ISA
