// The public queries: they check their input, and share a batch among the threads.
#include "scree/queries.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "api/world/access.hpp"
#include "collision/queries/rays.hpp"
#include "collision/queries/solids.hpp"
#include "parallel/float_mode.hpp"

namespace scree {
namespace {

using query::Scope;

void check_max_distance(float max_distance) {
  if (!(max_distance >= 0)) check::fail("max_distance", "must not be negative, got " + check::text_of(max_distance));
}

void check_direction(const Vec3& direction) {
  if (check::finite("direction", direction) == Vec3{}) check::fail("direction", "must not be zero");
}

void check_query(const WorldView& /*view*/, const Ray& ray) {
  // A ray is so cheap that the calls below would show.
  const Position place = abs(ray.origin);
  const Vec3 heading = abs(ray.direction);
  const double speed = heading.x + heading.y + heading.z;
  if (speed > 0 && place.x + place.y + place.z + speed < check::largest && ray.max_distance >= 0) return;
  check::finite("origin", ray.origin);
  check_direction(ray.direction);
  check_max_distance(ray.max_distance);
}

void check_query(const WorldView& view, const PlacedShape& placed) {
  const Part& part = check::shape(view.shapes, placed.shape).shape.parts[0];
  if (part.kind == PartKind::Plane || (part.kind == PartKind::Mesh && part.mesh->grid))
    check::fail("shape", "must be convex, a mesh or a compound, not a plane or a height field", ErrorCode::Unsuitable);
  const Shape& shape = view.shapes[placed.shape.index].shape;
  if (view.bodies.space.is_on() && shape.properties.bounding_radius > view.bodies.space.shortest_side())
    check::fail("shape", "must be no more than twice as long as the periodic box's shortest side",
                ErrorCode::Unsuitable);
  check::finite("position", placed.position);
  check::rotation("orientation", placed.orientation);
}

void check_query(const WorldView& view, const ShapeCast& cast) {
  try {
    check_query(view, cast.start);
  } catch (const Error& error) {
    throw Error(std::string("start.") + error.what(), error.code());
  }
  check_direction(cast.direction);
  check_max_distance(cast.max_distance);
}

void check_query(const WorldView& /*view*/, const WorldBox& box) {
  const Position low = check::finite("low", box.low);
  const Position high = check::finite("high", box.high);
  if (high.x < low.x || high.y < low.y || high.z < low.z) check::fail("high", "must not be below low on any axis");
}

void check_query(const WorldView& /*view*/, const PointProbe& probe) {
  check::finite("point", probe.point);
  check_max_distance(probe.max_distance);
}

RayKernels kernels_of([[maybe_unused]] const World& world) {
#ifdef SCREE_HAS_AVX2
  if (view_of(world).settings.isa == Isa::Avx2) return avx2::ray_kernels();
#endif
  return baseline::ray_kernels();
}

template <class Query, class Answer>
Answer ask(const World& world, const Query& query, const QueryFilter& filter,
           Answer (*answer)(const Scope&, const Query&)) {
  const FloatGuard guard;
  const WorldView view = view_of(world);
  check_query(view, query);
  return answer(Scope(view, filter), query);
}

/// The threads for a batch of queries: the world's, or only the calling thread if another batch is using those.
class BatchThreads {
 public:
  explicit BatchThreads(const World& world)
      : team_(team_of(world)), taken_(view_of(world).query_trees.team_taken()), has_team_(!taken_.test_and_set()) {}
  BatchThreads(const BatchThreads&) = delete;
  BatchThreads& operator=(const BatchThreads&) = delete;
  ~BatchThreads() {
    if (has_team_) taken_.clear();
  }

  [[nodiscard]] Team* team() const { return has_team_ ? &team_ : nullptr; }
  void run(FunctionRef<void()> leader) const { has_team_ ? team_.run(leader) : leader(); }

  /// Calls work(begin, end) for each run of `grain` indices below `count`.
  template <class Work>
  void share(std::size_t count, std::size_t grain, const Work& work) const {
    const auto work_through = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) { work(begin, end); };
    if (has_team_) return team_.for_ranges("queries", count, grain, work_through);
    for (std::size_t begin = 0; begin < count; begin += grain) work(begin, std::min(begin + grain, count));
  }

 private:
  Team& team_;
  std::atomic_flag& taken_;
  bool has_team_;
};

/// `answer_block`, if given, is for a block of rays.
template <class Query, class Result, class Answer>
void ask_each(const World& world, const char* list, std::span<const Query> queries, const char* output,
              std::span<Result> results, const QueryFilter& filter, Answer (*answer)(const Scope&, const Query&),
              void (*answer_block)(const Scope&, std::span<const Query>, std::span<Result>) = nullptr) {
  const FloatGuard guard;
  constexpr std::size_t checks_per_task = 8192;
  constexpr std::size_t queries_per_task = std::is_same_v<Query, Ray> ? rays_a_block : 16;
  check_same_count(output, results.size(), queries.size(), list);
  const WorldView view = view_of(world);
  const auto check_one = [&](std::size_t i) { check_query(view, queries[i]); };
  const BatchThreads threads(world);
  threads.run([&] {
    try {
      threads.share(queries.size(), checks_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) check_one(i);
      });
    } catch (const Error&) {
      // The threads may have met any of the faults. This names the first.
      check_each(list, queries.size(), check_one);
    }
    view.query_trees.update(threads.team());
    const Scope scope(view, filter);
    threads.share(queries.size(), queries_per_task, [&](std::size_t begin, std::size_t end) {
      if (answer_block != nullptr && kernels_of(world).suits_blocks(scope, end - begin))
        return answer_block(scope, queries.subspan(begin, end - begin), results.subspan(begin, end - begin));
      for (std::size_t i = begin; i < end; ++i) results[i] = answer(scope, queries[i]);
    });
  });
}

}  // namespace

std::optional<Hit> cast_ray(const World& world, const Ray& ray, const QueryFilter& filter) {
  return ask(world, ray, filter, kernels_of(world).closest);
}

void cast_ray(const World& world, std::span<const Ray> rays, std::span<std::optional<Hit>> hits,
              const QueryFilter& filter) {
  ask_each(world, "rays", rays, "hits", hits, filter, kernels_of(world).closest, kernels_of(world).closest_each);
}

bool cast_ray_any(const World& world, const Ray& ray, const QueryFilter& filter) {
  return ask(world, ray, filter, kernels_of(world).any);
}

void cast_ray_any(const World& world, std::span<const Ray> rays, std::span<std::uint8_t> blocked,
                  const QueryFilter& filter) {
  ask_each(world, "rays", rays, "blocked", blocked, filter, kernels_of(world).any, kernels_of(world).any_each);
}

std::vector<Hit> cast_ray_all(const World& world, const Ray& ray, const QueryFilter& filter) {
  return ask(world, ray, filter, kernels_of(world).all);
}

void cast_ray_all(const World& world, std::span<const Ray> rays, std::span<std::vector<Hit>> hits,
                  const QueryFilter& filter) {
  ask_each(world, "rays", rays, "hits", hits, filter, kernels_of(world).all);
}

std::optional<Hit> cast_shape(const World& world, const ShapeCast& cast, const QueryFilter& filter) {
  return ask(world, cast, filter, query::cast_closest);
}

void cast_shape(const World& world, std::span<const ShapeCast> casts, std::span<std::optional<Hit>> hits,
                const QueryFilter& filter) {
  ask_each(world, "casts", casts, "hits", hits, filter, query::cast_closest);
}

std::vector<BodyId> overlap_box(const World& world, const WorldBox& box, const QueryFilter& filter) {
  return ask(world, box, filter, query::within_box);
}

void overlap_box(const World& world, std::span<const WorldBox> boxes, std::span<std::vector<BodyId>> bodies,
                 const QueryFilter& filter) {
  ask_each(world, "boxes", boxes, "bodies", bodies, filter, query::within_box);
}

std::vector<BodyId> overlap_shape(const World& world, const PlacedShape& shape, const QueryFilter& filter) {
  return ask(world, shape, filter, query::within_shape);
}

void overlap_shape(const World& world, std::span<const PlacedShape> shapes, std::span<std::vector<BodyId>> bodies,
                   const QueryFilter& filter) {
  ask_each(world, "shapes", shapes, "bodies", bodies, filter, query::within_shape);
}

std::optional<Hit> closest_point(const World& world, const PointProbe& probe, const QueryFilter& filter) {
  return ask(world, probe, filter, query::nearest);
}

void closest_point(const World& world, std::span<const PointProbe> probes, std::span<std::optional<Hit>> hits,
                   const QueryFilter& filter) {
  ask_each(world, "probes", probes, "hits", hits, filter, query::nearest);
}

}  // namespace scree
