#include "collision/geometry/mesh_contacts.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "collision/geometry/mesh_pass.hpp"
#include "collision/geometry/near_triangles.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::MeshQuery;

geometry::MeshContacts collide_with_near(const MeshQuery& query, const NearTriangles& near,
                                         geometry::MeshScratch& scratch) {
  if (near.count == 0) return {.gap = near.gap};
  const auto [reach, limit] = geometry::locality_of(*query.body.part, query.approach, query.lookout);
  localise_triangles(*query.mesh, std::span(scratch.near).subspan(near.first, near.count), query.body.frame.origin,
                     reach, limit, scratch.triangles);
  geometry::Convex centred = query.body;
  centred.frame.origin = {};
  const float gap = meshes::find_manifolds(centred, query.approach, 8, scratch);
  return {scratch.manifolds, std::min(near.gap, gap)};
}

/// Parts of one kind take the same branches, which the processor then predicts.
void sort_by_kind(std::span<const MeshQuery> queries, std::span<const MeshQuery*> sorted) {
  const auto kind_of = [](const MeshQuery& query) { return static_cast<std::size_t>(query.body.part->kind); };
  std::array<std::uint32_t, static_cast<std::size_t>(PartKind::Sphere) + 2> starts{};
  for (const MeshQuery& query : queries) ++starts[kind_of(query) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const MeshQuery& query : queries) sorted[starts[kind_of(query)]++] = &query;
}

}  // namespace

void collide_with_meshes(std::span<const MeshQuery> queries, geometry::MeshScratch& scratch,
                         FunctionRef<void(std::size_t, const geometry::MeshContacts&)> take) {
  std::array<const MeshQuery*, MeshQuery::most_at_once> sorted;
  Unwritten<NearTriangles, MeshQuery::most_at_once> near;
  sort_by_kind(queries, sorted);
  find_near_triangles({sorted.data(), queries.size()}, {near.data(), queries.size()}, scratch.near);
  for (std::size_t i = 0; i < queries.size(); ++i)
    take(static_cast<std::size_t>(sorted[i] - queries.data()), collide_with_near(*sorted[i], near[i], scratch));
}

geometry::MeshContacts collide_with_mesh(const MeshGeometry& mesh, const geometry::Convex& body,
                                         const geometry::Approach& approach, float lookout,
                                         geometry::MeshScratch& scratch) {
  const float gap = find_near_triangles(mesh, body, approach, lookout, scratch.near);
  return collide_with_near({&mesh, body, approach, lookout}, {0, scratch.near.size(), gap}, scratch);
}

void collide_with_triangles(const geometry::Convex& centred, const geometry::Approach& approach,
                            geometry::MeshScratch& scratch) {
  meshes::find_manifolds(centred, approach, 64, scratch);
}

}  // namespace scree::SCREE_ISA
