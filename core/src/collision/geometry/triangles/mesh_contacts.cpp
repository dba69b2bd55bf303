#include "collision/geometry/mesh_contacts.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "collision/geometry/mesh_pass.hpp"
#include "collision/geometry/near_triangles.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::MeshQuery;

constexpr std::size_t most_manifolds = 8;  ///< of a part with one mesh

meshes::PartAmongTriangles place_among(const MeshQuery& query, std::span<const std::uint32_t> near, float gap,
                                       geometry::MeshScratch& scratch) {
  const auto [reach, limit] = geometry::locality_of(*query.centred.part, query.approach, query.lookout);
  localise_triangles(*query.mesh, near, query.centre, reach, limit, scratch.triangles);
  return {&query.centred, &query.approach, &scratch, gap};
}

/// Parts of one kind take the same branches, which the processor then predicts.
void sort_by_kind(std::span<const MeshQuery> queries, std::span<const MeshQuery*> sorted) {
  const auto kind_of = [](const MeshQuery& query) { return static_cast<std::size_t>(query.centred.part->kind); };
  std::array<std::uint32_t, static_cast<std::size_t>(PartKind::Sphere) + 2> starts{};
  for (const MeshQuery& query : queries) ++starts[kind_of(query) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const MeshQuery& query : queries) sorted[starts[kind_of(query)]++] = &query;
}

}  // namespace

void collide_with_meshes(std::span<const MeshQuery> queries, geometry::MeshGroupScratch& scratch,
                         FunctionRef<void(std::size_t, const geometry::MeshContacts&)> take) {
  std::array<const MeshQuery*, MeshQuery::most_at_once> sorted;
  Unwritten<NearTriangles, MeshQuery::most_at_once> near;
  scratch.prepare();
  sort_by_kind(queries, sorted);
  find_near_triangles({sorted.data(), queries.size()}, {near.data(), queries.size()}, scratch.near);
  for (std::size_t next = 0; next < queries.size();) {
    std::array<meshes::PartAmongTriangles, geometry::MeshGroupScratch::size> group;
    std::array<std::size_t, geometry::MeshGroupScratch::size> indices;
    std::size_t size = 0;
    for (; next < queries.size() && size < group.size(); ++next) {
      const auto index = static_cast<std::size_t>(sorted[next] - queries.data());
      const auto [first, count, gap] = near[next];
      if (count == 0) {
        take(index, {.gap = gap});
        continue;
      }
      group[size] =
          place_among(queries[index], std::span(scratch.near).subspan(first, count), gap, scratch.parts[size]);
      indices[size++] = index;
    }
    meshes::find_manifolds({group.data(), size}, most_manifolds);
    for (std::size_t i = 0; i < size; ++i) take(indices[i], {scratch.parts[i].manifolds, group[i].gap});
  }
}

geometry::MeshContacts collide_with_mesh(const MeshGeometry& mesh, const geometry::Convex& body,
                                         const geometry::Approach& approach, float lookout,
                                         geometry::MeshScratch& scratch) {
  const float gap = find_near_triangles(mesh, body, approach, lookout, scratch.near);
  if (scratch.near.empty()) return {.gap = gap};
  const MeshQuery query{&mesh, body.frame.origin, body.moved(-body.frame.origin), approach, lookout};
  meshes::PartAmongTriangles part = place_among(query, scratch.near, gap, scratch);
  meshes::find_manifolds({&part, 1}, most_manifolds);
  return {scratch.manifolds, part.gap};
}

void collide_with_triangles(const geometry::Convex& centred, const geometry::Approach& approach,
                            geometry::MeshScratch& scratch) {
  meshes::PartAmongTriangles part{&centred, &approach, &scratch, 0};
  meshes::find_manifolds({&part, 1}, 64);
}

}  // namespace scree::SCREE_ISA
