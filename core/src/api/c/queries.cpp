#include "scree/queries.hpp"

#include "api/c/worlds.hpp"

namespace scree::c {

SCREE_TWINS(scree_ray, Ray);
SCREE_TWINS(scree_placed_shape, PlacedShape);
SCREE_TWINS(scree_shape_cast, ShapeCast);
SCREE_TWINS(scree_point_probe, PointProbe);

}  // namespace scree::c

using namespace scree;
using namespace scree::c;

namespace {

scree_query_filter default_filter() {
  const QueryFilter filter;
  return {.mask = filter.mask, .statics = filter.statics, .movers = filter.movers, .sensors = filter.sensors};
}

QueryFilter filter_of(const scree_query_filter* given) {
  const scree_query_filter theirs = read_or_default(given, default_filter());
  QueryFilter filter{theirs.mask, theirs.statics, theirs.movers, theirs.sensors, from_c(theirs.ignore)};
  if (theirs.accept != nullptr) {
    filter.accept = [accept = theirs.accept, context = theirs.context](BodyId body) {
      return accept(context, to_c(body));
    };
  }
  return filter;
}

scree_hit hit_of(const std::optional<Hit>& hit) {
  if (!hit) return {};
  return {true,      to_c(hit->body), hit->distance,    to_c(hit->normal),
          hit->part, hit->material,   to_c(hit->point), hit->child};
}

template <class Query>
using Batch = void (*)(const World&, std::span<const typename CppTwin<Query>::type>, std::span<std::optional<Hit>>,
                       const QueryFilter&);

template <class Query>
scree_status closest_hits(const scree_world* world, Batch<Query> batch, const char* name, const Query* queries,
                          size_t count, const scree_query_filter* filter, scree_hit* hits, size_t size) {
  return with_world(world, [&](const World& w) {
    const auto asked = from_c(name, queries, count);
    const Results results("hits", hits, size, count);
    std::pmr::vector<std::optional<Hit>> found(count, world->resource);
    batch(w, asked, found, filter_of(filter));
    results.fill(found, hit_of);
  });
}

}  // namespace

scree_status scree_query_filter_init(scree_query_filter* filter, size_t size) {
  return initialise("filter", filter, size, default_filter());
}

scree_status scree_cast_ray(const scree_world* world, const scree_ray* ray, const scree_query_filter* filter,
                            scree_hit* hit, size_t size) {
  return with_world(world, [&](const World& w) {
    Results("hit", hit, size).set(0, hit_of(cast_ray(w, from_c(required("ray", ray)), filter_of(filter))));
  });
}

scree_status scree_cast_ray_all(const scree_world* world, const scree_ray* ray, const scree_query_filter* filter,
                                scree_hit* hits, size_t size, size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    Results("hits", hits, size, capacity)
        .list(cast_ray_all(w, from_c(required("ray", ray)), filter_of(filter)), hit_of, count);
  });
}

scree_status scree_overlap_box(const scree_world* world, scree_position low, scree_position high,
                               const scree_query_filter* filter, scree_body_id* bodies, size_t capacity,
                               size_t* count) {
  return with_world(world, [&](const World& w) {
    list_twins<BodyId>("bodies", overlap_box(w, {from_c(low), from_c(high)}, filter_of(filter)), bodies, capacity,
                       count);
  });
}

scree_status scree_overlap_shape(const scree_world* world, const scree_placed_shape* shape,
                                 const scree_query_filter* filter, scree_body_id* bodies, size_t capacity,
                                 size_t* count) {
  return with_world(world, [&](const World& w) {
    const PlacedShape placed = from_c(required("shape", shape));
    list_twins<BodyId>("bodies", overlap_shape(w, placed, filter_of(filter)), bodies, capacity, count);
  });
}

scree_status scree_cast_rays(const scree_world* world, const scree_ray* rays, size_t count,
                             const scree_query_filter* filter, scree_hit* hits, size_t size) {
  return closest_hits(world, cast_ray, "rays", rays, count, filter, hits, size);
}

scree_status scree_cast_rays_any(const scree_world* world, const scree_ray* rays, size_t count,
                                 const scree_query_filter* filter, uint8_t* blocked) {
  return with_world(world, [&](const World& w) {
    const std::span<const Ray> asked = from_c("rays", rays, count);
    cast_ray_any(w, asked, array_of("blocked", blocked, count), filter_of(filter));
  });
}

scree_status scree_cast_shapes(const scree_world* world, const scree_shape_cast* casts, size_t count,
                               const scree_query_filter* filter, scree_hit* hits, size_t size) {
  return closest_hits(world, cast_shape, "casts", casts, count, filter, hits, size);
}

scree_status scree_closest_points(const scree_world* world, const scree_point_probe* probes, size_t count,
                                  const scree_query_filter* filter, scree_hit* hits, size_t size) {
  return closest_hits(world, closest_point, "probes", probes, count, filter, hits, size);
}
