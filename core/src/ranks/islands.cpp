#include "ranks/islands.hpp"

#include <algorithm>
#include <compare>

namespace scree::distributed {
namespace {

struct PieceId {
  int rank = 0;
  BodyIndex root = 0;

  friend auto operator<=>(const PieceId&, const PieceId&) = default;
};

struct Piece {
  PieceId id;
  IslandTotals totals;
};

/// Two pieces that hold one body: the owner's, and one with a ghost of it.
using Join = std::array<PieceId, 2>;

template <class T>
void sort_and_drop_repeats(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Runs on rank 0. It takes every rank's pieces and joins, and answers with the totals of each piece's island.
void join_pieces(ProcessGroup& group) {
  std::vector<Piece> pieces;  // in the order of their ids
  std::vector<Join> joins;
  for (int rank = 0; rank < group.size(); ++rank) {
    std::ranges::copy(group.receive<Piece>(rank, Tag::Pieces), std::back_inserter(pieces));
    std::ranges::copy(group.receive<Join>(rank, Tag::Pieces), std::back_inserter(joins));
  }
  const auto count = static_cast<std::uint32_t>(pieces.size());
  const auto index_of = [&](const PieceId& id) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(pieces, id, {}, &Piece::id) - pieces.begin());
  };
  UnionFind islands(std::pmr::get_default_resource());
  islands.reset(count);
  for (const auto& [a, b] : joins) islands.unite(index_of(a), index_of(b));

  std::vector<IslandTotals> sums(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    sums[islands.find(i)] += pieces[i].totals;
  }
  std::vector<std::vector<IslandTotals>> answers(group.size());
  for (std::uint32_t i = 0; i < count; ++i) answers[pieces[i].id.rank].push_back(sums[islands.find(i)]);
  for (int rank = 0; rank < group.size(); ++rank) group.send(rank, Tag::IslandTotals, answers[rank]);
}

}  // namespace

void sum_islands_over_ranks(const Halo& halo, FunctionRef<BodyIndex(BodyId)> root_of, std::span<IslandTotals> totals,
                            ProcessGroup& group) {
  // Each ghost's owner is told which piece the ghost is in here, or `none` if it touches nothing.
  std::vector<BodyIndex> roots;
  for (const Neighbour& owner : halo.owners) {
    std::vector<BodyIndex> of_ghosts;
    for (const BodyId ghost : owner.bodies) {
      const BodyIndex root = root_of(ghost);
      of_ghosts.push_back(totals[root].bodies != 0 ? root : none);
      if (of_ghosts.back() != none) roots.push_back(root);
    }
    group.send(owner.rank, Tag::Roots, of_ghosts);
  }
  std::vector<Join> joins;
  for (const Neighbour& receiver : halo.receivers) {
    const std::vector<BodyIndex> of_ghosts = group.receive<BodyIndex>(receiver.rank, Tag::Roots);
    for (std::size_t i = 0; i < of_ghosts.size(); ++i) {
      if (of_ghosts[i] == none) continue;
      roots.push_back(root_of(receiver.bodies[i]));
      joins.push_back({{{group.rank(), roots.back()}, {receiver.rank, of_ghosts[i]}}});
    }
  }
  sort_and_drop_repeats(roots);
  sort_and_drop_repeats(joins);

  std::vector<Piece> pieces;
  pieces.reserve(roots.size());
  for (const BodyIndex root : roots) pieces.push_back({{group.rank(), root}, totals[root]});
  group.send(0, Tag::Pieces, pieces);
  group.send(0, Tag::Pieces, joins);
  if (group.rank() == 0) join_pieces(group);
  const std::vector<IslandTotals> sums = group.receive<IslandTotals>(0, Tag::IslandTotals);
  for (std::size_t i = 0; i < roots.size(); ++i) totals[roots[i]] = sums[i];
}

}  // namespace scree::distributed
