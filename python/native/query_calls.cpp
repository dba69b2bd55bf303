// Queries, each as one batch.
#include <limits>

#include "native/columns.hpp"

namespace scree::python {
namespace {

using Reader = Arguments::Reader;

void fields(Ray& ray, Reader& field) {
  field("origin", ray.origin);
  field("direction", ray.direction);
  field("max_distance", ray.max_distance);
}

void fields(PlacedShape& placed, Reader& field) {
  field("shape", placed.shape);
  field("position", placed.position);
  field("orientation", placed.orientation);
}

void fields(ShapeCast& cast, Reader& field) {
  fields(cast.start, field);
  field("direction", cast.direction);
  field("max_distance", cast.max_distance);
}

void fields(WorldBox& box, Reader& field) {
  field("low", box.low);
  field("high", box.high);
}

void fields(PointProbe& probe, Reader& field) {
  field("point", probe.point);
  field("max_distance", probe.max_distance);
}

template <class Query, class Answer>
using Batch = void (*)(const World&, std::span<const Query>, std::span<Answer>, const QueryFilter&);

template <class Query, class Answer>
std::vector<Answer> ask(Batch<Query, Answer> batch, const World& world, const Arguments& in) {
  QueryFilter filter;
  Reader option(in);
  option("filter.mask", filter.mask);
  option("filter.statics", filter.statics);
  option("filter.movers", filter.movers);
  option("filter.sensors", filter.sensors);
  option("filter.ignore", filter.ignore);
  std::vector<Answer> answers(in.rows);
  batch(world, in.read<Query>([](Query& query, Reader& field) { fields(query, field); }), answers, filter);
  return answers;
}

constexpr auto hit_fields = [](const Hit& hit, auto& field) {
  field("body", hit.body);
  field("distance", hit.distance);
  field("point", hit.point);
  field("normal", hit.normal);
  field("part", hit.part);
  field("material", hit.material);
  field("child", hit.child);
};

template <class Query, Batch<Query, std::optional<Hit>> batch>
void closest(World& world, const Arguments& in, Results& out) {
  out.write(ask(batch, world, in), [](const std::optional<Hit>& hit, auto& field) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr Hit miss{
        .distance = std::numeric_limits<float>::infinity(), .point = {nan, nan, nan}, .normal = {nan, nan, nan}};
    hit_fields(hit.value_or(miss), field);
  });
}

/// Puts the lists end to end, and writes the query that each element answers.
template <class Element>
std::vector<Element> flatten(const std::vector<std::vector<Element>>& lists, Results& out) {
  std::vector<Element> elements;
  std::vector<std::int64_t> queries;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    elements.insert(elements.end(), lists[i].begin(), lists[i].end());
    queries.resize(elements.size(), static_cast<std::int64_t>(i));
  }
  out.column("query", queries);
  return elements;
}

template <class Query, Batch<Query, std::vector<BodyId>> batch>
void overlaps(World& world, const Arguments& in, Results& out) {
  out.column("body", flatten(ask(batch, world, in), out));
}

void all_hits(World& world, const Arguments& in, Results& out) {
  out.write(flatten(ask<Ray, std::vector<Hit>>(cast_ray_all, world, in), out), hit_fields);
}

void any_hit(World& world, const Arguments& in, Results& out) {
  out.write(ask<Ray, std::uint8_t>(cast_ray_any, world, in),
            [](std::uint8_t blocked, auto& field) { field("value", blocked != 0); });
}

}  // namespace

Calls query_calls() {
  return {{"cast_ray", closest<Ray, cast_ray>},
          {"cast_ray_any", any_hit},
          {"cast_ray_all", all_hits},
          {"cast_shape", closest<ShapeCast, cast_shape>},
          {"closest_point", closest<PointProbe, closest_point>},
          {"overlap_box", overlaps<WorldBox, overlap_box>},
          {"overlap_shape", overlaps<PlacedShape, overlap_shape>}};
}

}  // namespace scree::python
